"""What a column's name says, and how well that fits a role."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import filterfalse
from typing import NamedTuple

from ..flattening import words
from .vocabulary import WORDS

Sense = frozenset[str]  # one thing that a word may mean
Word = frozenset[Sense]  # empty for a word that is not known
_FILLER = frozenset({"filler"})
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese and Korean
_SCRIPT_RUN = re.compile(rf"[{_UNSPACED}]+|\d+|[^\d{_UNSPACED}]+")
_ENDINGS = "s es e n en er i u y a t et en ler lar leri ları а ы и у е я ов ых".split()
_JOINS = ("", "s", "n", "en", "e")  # as in Bewertung-s-text
_SHORT_PARTS = {"id", "up", "no", "at", "nr", "is", "of", "on"}
_OWN_VALUE = re.compile(r"\.(?:label|value|#text|\$t|_)$")  # how XML that became JSON holds an element's text
_TYPE_MARK = re.compile(r"^[bcdfkn](?=[A-Z][a-z])")  # Hungarian notation, in which `kArtikel` is a key
_LONGEST_NAME = 120


class Fit(NamedTuple):
    """Lower is better."""

    is_loose: bool  # the name has words that are not known
    tier: int
    depth: int  # of nesting
    spare_words: int


@dataclass(frozen=True, eq=False)
class Naming:
    """How a role is named.

    Each tier lists patterns of meanings that a name must have, such as `review+text`; an earlier tier wins. A name
    may also have the meanings in `beside`. Any other rules it out, so `reply_text` and `rating_count` fit nothing.
    Unknown words are allowed only in a pattern that ends in `*`.
    """

    tiers: tuple[str, ...]
    beside: str = "review"
    prefixes: str = ""  # meanings that are allowed only in the first word, and rank after every tier

    @lru_cache(maxsize=1 << 14)  # noqa: B019 - namings are constants
    def fit(self, name: "Name") -> Fit | None:
        if fit := self._fit(name):
            return fit
        if len(name.words) > 1 and not name.depth and _may_mean(name.words[0], *self.prefixes.split()):
            fit = self._fit(Name(name.words[1:]))
        return fit and fit._replace(tier=fit.tier + len(self.tiers))

    def _fit(self, name: "Name") -> Fit | None:
        for tier, needed, is_open in self._patterns:
            if needed <= name.meanings and (is_open or not name.is_loose):
                allowed = needed | self._beside
                senses = [{sense for sense in word if sense <= allowed} for word in name.words if word]
                if all(senses) and needed <= {part for word in senses for sense in word for part in sense}:
                    spare = sum(not any(sense & needed or sense <= {"review", "filler"} for sense in w) for w in senses)
                    return Fit(name.is_loose, tier, name.depth, spare)
        return None

    def permits(self, name: "Name") -> bool:
        """Whether nothing in the name speaks against the role."""
        allowed = self._beside.union(*(needed for _, needed, _ in self._patterns))
        return all(any(sense <= allowed for sense in word) for word in name.words if word)

    @cached_property
    def _beside(self) -> frozenset[str]:
        return _FILLER.union(self.beside.split())

    @cached_property
    def _patterns(self) -> list[tuple[int, frozenset[str], bool]]:
        return [
            (tier, frozenset(pattern.rstrip("*").split("+")), pattern.endswith("*"))
            for tier, patterns in enumerate(self.tiers)
            for pattern in patterns.split()
        ]


@dataclass(frozen=True, eq=False)
class Name:
    words: tuple[Word, ...]
    depth: int = 0

    @cached_property
    def meanings(self) -> frozenset[str]:
        return frozenset(part for word in self.words for sense in word for part in sense)

    @cached_property
    def is_loose(self) -> bool:
        return not all(self.words)

    def says(self, meanings: str) -> bool:
        return not self.meanings.isdisjoint(meanings.split())


@lru_cache(maxsize=1 << 15)
def read_name(name: str) -> Name:
    levels = [list(_words(level)) for level in re.split(r"\.(?=\w)", _OWN_VALUE.sub("", name[:_LONGEST_NAME]))]
    levels = [*filterfalse(_names_both_votes, levels[:-1]), levels[-1]]
    depth = sum(not all(_may_mean(word, "review", "filler") for word in level) for level in levels[:-1])
    return Name(tuple(word for level in levels for word in _without_subject(level)), depth)


def _names_both_votes(level: list[Word]) -> bool:
    """An object such as `likeDislike` leaves it to its fields to say which they count."""
    senses = {"+".join(sorted(sense)) for word in level for sense in word}
    return any(pair <= senses for pair in ({"like", "like+not"}, {"helpful", "helpful+not"}, {"up", "down"}))


def _without_subject(level: list[Word]) -> Iterator[Word]:
    """A `product_review` is a review."""
    for word, following in zip(level, [*level[1:], frozenset()], strict=False):
        if not (_may_mean(word, "product", "thing") and _may_mean(following, "review")):
            yield word


def _may_mean(word: Word, *meanings: str) -> bool:
    return any(frozenset({meaning}) in word for meaning in meanings)


def _words(text: str) -> Iterator[Word]:
    text = _TYPE_MARK.sub(lambda mark: "id " * (mark[0] == "k"), text)
    spaced = " ".join(words(_without_accents(text)))
    spaced = re.sub(r"\bno of\b", "count", spaced).replace("out of", "outof")
    for run in (run for word in spaced.split() for run in _SCRIPT_RUN.findall(word)):
        yield from _unspaced_words(run) if re.match(f"[{_UNSPACED}]", run) else _compound(run) or [frozenset()]


def _unspaced_words(run: str) -> Iterator[Word]:
    while run:
        size = next((size for size in range(len(run), 0, -1) if run[:size] in _SENSES), 1)
        yield _SENSES.get(run[:size], frozenset())
        run = run[size:]


@lru_cache(maxsize=1 << 15)
def _compound(word: str, is_part: bool = False) -> tuple[Word, ...]:
    """The known words that make up all of `word`, as in "reviewtext" and "Kundenbewertungen"."""
    if word in _SENSES and (not is_part or _can_be_part(word)):
        return (_SENSES[word],)
    for ending in _ENDINGS:
        if (stem := word.removesuffix(ending)) in _SENSES and (len(stem) > 3 or (ending == "s" and len(stem) > 1)):
            return (_SENSES[stem],)
    for size in range(len(word) - 2, 1, -1):
        if word[:size] in _SENSES and _can_be_part(word[:size]):
            for join in _JOINS:
                if word.startswith(join, size) and (rest := _compound(word[size + len(join) :], True)):
                    return (_SENSES[word[:size]], *rest)
    return ()


def _can_be_part(word: str) -> bool:
    return word in _SHORT_PARTS or len(word) > (3 if _SENSES[word] == {_FILLER} else 2)


def _without_accents(text: str) -> str:
    letters = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.category(each).startswith("M"))
    return unicodedata.normalize("NFC", "".join(letters)).replace("ı", "i").replace("ß", "ss").replace("ł", "l")


def _senses() -> dict[str, Word]:
    senses = defaultdict(set)
    for meaning, listed in WORDS.items():
        for word in _without_accents(listed).split():
            # Russian and Ukrainian change a word's last vowel, and Arabic joins its article to the word.
            for form in {word, re.sub(r"(?<=[а-я]{4})[аыи]$", "", word), re.sub(r"^(?=[\u0620-\u064a])", "ال", word)}:
                senses[form].add(frozenset(meaning.split("+")))
    return {word: frozenset(each) for word, each in senses.items()}


_SENSES = _senses()
