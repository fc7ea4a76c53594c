"""Why a review got its score."""

from typing import NamedTuple, TypedDict

import numpy as np

from ..inputs.rendering import product_keys
from ..runtime.engine import Engine
from .hints import find_hints
from .passage import Passage

_EXCERPT_WORDS = 10
_COMMON_SHARE = 1 / 100  # of a vocabulary, which lists its commonest pieces first
_SMALLEST_SHOWN = 0.002


class Word(NamedTuple):
    text: str
    weight: float  # how far the score falls when this alone is deleted


class Explanation(TypedDict):
    helpfulness: float
    field: str | None  # the key that the review was read against
    fields: dict[str, float]  # each key's probability, likeliest first
    words: list[Word]  # the title's and then the text's, as far as the model reads
    key_words: list[Word]  # those that are not among the commonest and that matter, strongest first
    sentences: list[Word]
    length: float  # how far the score is above the mean score of the review's own ten-word excerpts
    flag: str
    hints: list[str]


def explain(engine: Engine, review: str, product: str, reads_fields: bool, flag: str) -> Explanation:
    """`review` and `product` are rendered."""
    passage, keys = Passage(engine, review, product), product_keys(product) if reads_fields else []
    fields = dict.fromkeys(keys, 0.0)
    for key, log_probability in zip(keys, passage.outputs["policy"][0] if keys else (), strict=False):
        fields[key] += float(np.exp(log_probability))
    words = _weigh(passage, [[word] for word in passage.words])
    return Explanation(
        helpfulness=passage.score,
        field=keys[passage.outputs["slot"][0]] if keys else None,
        fields=dict(sorted(fields.items(), key=lambda field: -field[1])),
        words=words,
        key_words=_key_words(passage, words, _COMMON_SHARE * engine.words.backend.get_vocab_size()),
        sentences=_weigh(passage, passage.sentences()),
        length=_due_to_length(passage),
        flag=flag,
        hints=find_hints(passage, may_add=not flag or flag == "blank"),
    )


def strongest(explanation: Explanation, count: int = 5) -> tuple[list[Word], list[Word]]:
    """The words that raised the score most, and those that lowered it most."""
    words = explanation["key_words"]
    return [word for word in words if word.weight > 0][:count], [word for word in words if word.weight < 0][:count]


def _weigh(passage: Passage, parts: list[list[int]]) -> list[Word]:
    changes = passage.changes([passage.without(part) for part in parts])
    return [Word(passage.text_of(part), -float(change)) for part, change in zip(parts, changes, strict=True)]


def _key_words(passage: Passage, words: list[Word], common_pieces: float) -> list[Word]:
    has_rare_piece = np.bincount(passage.word_of, passage.ids > common_pieces, len(passage.texts)) > 0
    telling = [
        word
        for word, place in zip(words, passage.words, strict=True)
        if has_rare_piece[place] and abs(word.weight) >= _SMALLEST_SHOWN and any(map(str.isalnum, word.text))
    ]
    return sorted(telling, key=lambda word: -abs(word.weight))


def _due_to_length(passage: Passage) -> float:
    """The excerpts have the review's own wording and little else."""
    words = passage.words
    if len(words) <= _EXCERPT_WORDS:
        return 0.0
    starts = np.linspace(0, len(words) - _EXCERPT_WORDS, -(-len(words) // _EXCERPT_WORDS)).astype(int)
    excerpts = [passage.without(words[:start] + words[start + _EXCERPT_WORDS :]) for start in starts]
    return -float(passage.changes(excerpts).mean())
