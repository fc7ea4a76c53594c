"""Made-up junk, and honest reviews that look like it, put together from the passages in `passages/`."""

import random
import re
import string
import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files

import numpy as np

from modeling_r2hp.configuration import JUNK_KINDS
from modeling_r2hp.token_ids import FIRST_PIECE, START, UNKNOWN

from ...inputs.rendering import render_review
from ...inputs.tokens import Ragged, WordTokenizer
from .gibberish import gibberish_texts

HONEST, INCIDENT = "honest", "incident"  # an incident is honest too: a fault in the order, or a danger
KINDS = (HONEST, *JUNK_KINDS, INCIDENT)
_KIND_OF_KEY = {"praise": "filler"}
_GIBBERISH_TEXTS, _ANY_LANGUAGE = 1_800, ""
_MOST_UNKNOWN = 0.1  # share of a passage's tokens; past it, the vocabulary is not made for that language
_SCRAMBLED_SHARE = 0.8  # of gibberish, which is generated; the rest is from the passages
_LANGUAGE_BALANCE = 0.8  # a language is drawn as often as this power of its number of passages
_PSEUDO_COUNT = 0.1  # of each piece in each language, for telling a text's language
_MOST_PASSAGES = 3  # in one text
_EXCERPT_SHARE, _SHORTEST_EXCERPT = 0.5, 14  # of passages that are cut, and the fewest tokens that are left
_DROPPED_SHARE = 0.1  # of tokens, so that no passage is known by heart
_ENDINGS = ["com", "net", "shop", "io", "xyz", "ru", "cn", "de", "ly", "me"]


class Junk:
    """The passages that a vocabulary can read, as tokens."""

    def __init__(self, words: WordTokenizer) -> None:
        kinds, languages, texts = zip(*_passages(), strict=True)
        self._tokens = tokens = words.reviews(map(render_review, texts))
        rows_of: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row, key in enumerate(zip(kinds, languages, strict=True)):
            if key[1] == _ANY_LANGUAGE or np.mean(tokens.row(row) == UNKNOWN) <= _MOST_UNKNOWN:
                rows_of[key].append(row)
        self._rows_of = dict(rows_of)
        self._languages_of: dict[str, list[str]] = defaultdict(list)
        for (kind, language), rows in rows_of.items():
            self._languages_of[kind] += [language] * round(len(rows) ** _LANGUAGE_BALANCE) * (language != _ANY_LANGUAGE)
        self._languages = sorted({language for _, language in rows_of} - {_ANY_LANGUAGE})
        counts = np.full((words.backend.get_vocab_size(), len(self._languages)), _PSEUDO_COUNT)
        for (_, language), rows in rows_of.items():
            if language != _ANY_LANGUAGE:
                np.add.at(counts[:, self._languages.index(language)], tokens.flat(np.array(rows)).ids, 1)
        self._log_chances = np.log(counts / counts.sum(0)).astype(np.float32)

    def by_language(self) -> list[Ragged]:
        """Each language's passages."""
        rows = [
            [row for (_, own), rows in self._rows_of.items() if own == each for row in rows] for each in self._languages
        ]
        return [self._tokens.flat(np.array(some)) for some in rows]

    def write(self, kind: str, rng: np.random.Generator, like: np.ndarray | None = None) -> np.ndarray:
        """A text of one kind: in the language of the tokens that it should be `like`, or else in any."""
        if kind == "gibberish" and rng.random() < _SCRAMBLED_SHARE:
            language = _ANY_LANGUAGE
        elif like is not None and self._languages:
            language = self._languages[self._log_chances[like].sum(0).argmax()]
        else:
            languages = self._languages_of[kind]
            language = languages[rng.integers(len(languages))] if languages else _ANY_LANGUAGE
        if not (rows := self._rows_of.get((kind, language))):
            return np.zeros(0, np.int64)
        count = 1 if kind == "gibberish" else rng.integers(1, _MOST_PASSAGES + 1)
        parts = [_excerpt(self._tokens.row(rows[at]), rng) for at in rng.integers(len(rows), size=count)]
        ids = np.concatenate(parts).astype(np.int64)
        return ids[(rng.random(len(ids)) > _DROPPED_SHARE) & ((ids >= FIRST_PIECE) | (ids < START))]


def honest_passages() -> list[str]:
    return [text for kind, language, text in _passages() if kind in (HONEST, INCIDENT) and language == "en"]


def _excerpt(ids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if len(ids) <= _SHORTEST_EXCERPT or rng.random() > _EXCERPT_SHARE:
        return ids
    length = rng.integers(max(_SHORTEST_EXCERPT, len(ids) // 3), len(ids) + 1)
    return ids[:length] if rng.random() < 0.5 else ids[-length:]


@cache
def _passages() -> list[tuple[str, str, str]]:
    """Each one's kind, language and text."""
    rng, passages = random.Random(0), []
    for file in sorted(files(__package__).joinpath("passages").iterdir(), key=lambda file: file.name):
        for key, texts in tomllib.loads(file.read_text("utf-8")).items():
            kind, language = _KIND_OF_KEY.get(key, key), file.name.removesuffix(".toml")
            passages += [(kind, language, _with_contacts(text, rng)) for text in texts]
    gibberish = gibberish_texts(_GIBBERISH_TEXTS, [text for *_, text in passages], rng)
    return passages + [("gibberish", _ANY_LANGUAGE, text) for text in gibberish]


def _with_contacts(text: str, rng: random.Random) -> str:
    """Random letters and digits in place of each `{url}`, `{phone}`, `{email}`, `{handle}` and `{code}`."""

    def some(characters: str, fewest: int, most: int) -> str:
        return "".join(rng.choices(characters, k=rng.randint(fewest, most)))

    def contact(placeholder: re.Match[str]) -> str:
        name = rng.choice(re.findall(r"[a-z]{4,9}", text) or [some(string.ascii_lowercase, 4, 8)])
        site = f"{name}{some(string.ascii_lowercase, 0, 4)}.{rng.choice(_ENDINGS)}"
        return {
            "url": rng.choice(["", "www.", "https://"]) + site + rng.choice(["", "/" + some(string.hexdigits, 3, 7)]),
            "phone": rng.choice(["", "+"])
            + rng.choice(["", " ", "-"]).join(some(string.digits, 3, 4) for _ in range(3)),
            "email": f"{some(string.ascii_lowercase, 4, 8)}@{site}",
            "handle": f"@{name}{some(string.digits, 0, 3)}",
            "code": name.upper() + some(string.digits, 2, 3),
        }[placeholder[1]]

    return re.sub(r"\{(url|phone|email|handle|code)\}", contact, text)
