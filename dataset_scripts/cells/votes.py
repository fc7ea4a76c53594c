"""Reads counts of votes."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..flattening import parse_literal
from .parsing import NUMBER, NotOfThisKind, to_number

_MOST_VOTES = 10**9
_GROUPED = r"[1-9]\d{0,2}(?:[,. '\u2019]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}"  # the second is India's
_MULTIPLES = {"k": 1e3, "tsd": 1e3, "mil": 1e3, "тыс": 1e3, "千": 1e3, "천": 1e3, "万": 1e4, "萬": 1e4, "만": 1e4}
_MULTIPLES |= {"w": 1e4, "m": 1e6, "mio": 1e6, "млн": 1e6}
_COUNT = re.compile(
    rf"(?P<short>\d+(?:[.,]\d+)?) ?(?P<multiple>{'|'.join(_MULTIPLES)})(?![a-zа-я])\.?\+?"
    rf"|(?P<whole>(?:{_GROUPED})(?!\d)|\d+)(?:[.,]0+(?!\d))?\+?"
)
_PAIR = re.compile(r"[\[(]\s*(\d+)(?:\.0)?\s*[,; ]\s*(\d+)(?:\.0)?\s*[\])]")
_OUT_OF = re.compile(r"/|(?:\w+ )?(?:out of|of|von|sur|de|su|van|av|z|из)")
_TOTAL_FIRST = re.compile(r"人中|人のうち|명 중")
_ABOUT_VOTES = re.compile(
    r"people|person|pessoa|customer|user|reader|kunden|osob|osób|kişi|челове|пользовател|vot[eo]|stimme|голос|"
    r"helpful|useful|like|thumb|hilfreich|nützlich|utile|útil|nuttig|полез|[人명票👍]|有用|参考|赞"
)
_ONE_PERSON = re.compile(r"(?:a )?(?:one|eine|une|una|uma|een|één|en|jedna|bir|один) (?:pers|pessoa|osoba|kişi|челов)")
_NO_VOTES_YET = {"helpful", "hilfreich", "utile", "útil"}  # the button's label
_GROUP_OR_DECIMALS = re.compile(r"\d+([.,])\d+")


class VoteCell(NamedTuple):
    """What one cell of helpful votes says. A pair also gives the total, and Yelp's object the others."""

    helpful: float
    total: float = np.nan
    other: float = np.nan


def parse_votes(cell: str, has_decimals: bool = False) -> VoteCell:
    """A count, a pair such as "[3, 4]" or "3 people out of 4", or Yelp's object of useful, funny and cool."""
    text = " ".join(cell.lower().split())
    if pair := _PAIR.fullmatch(text):
        return VoteCell(*map(parse_count, pair.groups()))
    if text.startswith("{"):
        with suppress(KeyError, TypeError, ValueError):
            votes = parse_literal(cell)
            useful, funny, cool = (parse_count(str(votes[kind])) for kind in ("useful", "funny", "cool"))
            return VoteCell(useful, other=funny + cool)
    if len(counts := list(_COUNT.finditer(text))) == 2:
        first, second = counts
        between = text[first.end() : second.start()].strip()
        if _OUT_OF.fullmatch(between):
            return VoteCell(_value(first), _value(second))
        if _TOTAL_FIRST.match(between):
            return VoteCell(_value(second), _value(first))
    return VoteCell(parse_count(cell, has_decimals))


def parse_count(cell: str, has_decimals: bool = False) -> float:
    """From such as "12", "12.0", "1,234", "1.2K" or "12 people found this helpful".

    "3.000" is three thousand, unless its column `has_decimals`.
    """
    text = " ".join(cell.lower().split())
    if re.fullmatch(NUMBER, text) and (has_decimals or not re.fullmatch(_GROUPED, text)):
        if (number := to_number(text)) >= 0 and number.is_integer():
            return _bounded(number)
        # A fraction, such as an earlier helpfulness score, is another kind of thing; -2 or 1.5 is a mistake.
        raise (InputError if abs(number) >= 1 else NotOfThisKind)(f"the votes {cell[:40]!r} are not a count")
    counts = list(_COUNT.finditer(text))
    if len(counts) == 1 and (counts[0][0] == text.strip("()") or _ABOUT_VOTES.search(text)) and "%" not in text:
        return _value(counts[0])
    if not counts and (text in _NO_VOTES_YET or _ONE_PERSON.match(text)):
        return int(text not in _NO_VOTES_YET)
    raise NotOfThisKind(f"the votes {cell[:40]!r} are not a count")


def written_with_decimals(cells: Collection[str]) -> bool:
    """Whether a column's distinct cells show that "3.000" is three: no count is often a round thousand."""
    marked = [cell for cell in cells if _GROUP_OR_DECIMALS.fullmatch(cell)]
    if not all(re.fullmatch(r"\d+[.,]0+", cell) for cell in marked):
        return False
    return len(marked) > 1 or not all(re.fullmatch(_GROUPED, cell) for cell in marked)


def _value(count: re.Match[str]) -> float:
    if count["short"]:
        return _bounded(to_number(count["short"]) * _MULTIPLES[count["multiple"]])
    return _bounded(float(re.sub(r"\D", "", count["whole"])))


def _bounded(count: float) -> float:
    if count >= _MOST_VOTES:
        raise InputError(f"{count:.0f} is too many to be a count of votes")
    return round(count)
