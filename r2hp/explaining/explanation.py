"""Why a review got its score."""

from typing import NamedTuple, TypedDict

import numpy as np

from ..common.arithmetic import sigmoid
from ..inputs.rendering import LINE_END, RATING_MARKERS, TITLE_END, product_keys
from ..inputs.texts import Texts
from ..inputs.tokens import Ragged, TokenisedReviews, split_words
from ..runtime.engine import Engine


class Word(NamedTuple):
    text: str
    weight: float  # how far the score falls when this word alone is deleted


class Explanation(TypedDict):
    helpfulness: float
    field: str | None  # the key that the review was read against
    fields: dict[str, float]  # each key's probability, likeliest first
    words: list[Word]  # the title's and then the text's, as far as the model reads


def explain(engine: Engine, review: str, product: str, reads_fields: bool) -> Explanation:
    """`review` and `product` are rendered."""
    tokens = engine.tokenise(Texts([review], [product], np.zeros(1, np.int64)))
    outputs = engine.model(tokens.batch(np.arange(1)))
    score, keys = float(sigmoid(outputs["logits"])[0]), product_keys(product) if reads_fields else []
    fields = dict.fromkeys(keys, 0.0)
    for key, log_probability in zip(keys, outputs["policy"][0] if keys else (), strict=False):
        fields[key] += float(np.exp(log_probability))
    return Explanation(
        helpfulness=score,
        field=keys[outputs["slot"][0]] if keys else None,
        fields=dict(sorted(fields.items(), key=lambda field: -field[1])),
        words=_weigh_words(engine, review, tokens, score),
    )


def strongest(explanation: Explanation, count: int = 5) -> tuple[list[Word], list[Word]]:
    """The words that raised the score most, and those that lowered it most."""
    ordered = sorted(explanation["words"], key=lambda word: -abs(word.weight))
    return [word for word in ordered if word.weight > 0][:count], [word for word in ordered if word.weight < 0][:count]


def _weigh_words(engine: Engine, review: str, tokens: TokenisedReviews, score: float) -> list[Word]:
    ids = tokens.reviews.ids[: tokens.lengths[0]]
    texts = split_words([review], engine.words.max_tokens)[0].as_py()
    word_of = np.arange(len(texts)).repeat(engine.words(texts).lengths)[: len(ids)]
    weighed = [at for at in np.unique(word_of) if texts[at] not in (LINE_END, TITLE_END, *RATING_MARKERS)]
    # A row for each weighed word, with every token but that word's.
    kept = word_of != np.array(weighed, int)[:, None]
    without = Ragged.of(np.broadcast_to(ids, kept.shape)[kept], kept.sum(1))
    scores = engine.token_scores(TokenisedReviews(without, tokens.products, np.zeros(len(weighed), np.int64)))
    return [Word(texts[at], score - float(rest)) for at, rest in zip(weighed, scores, strict=True)]
