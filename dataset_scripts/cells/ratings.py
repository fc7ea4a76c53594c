"""Reads ratings, on any scale, as stars from 1 to 5."""

import re
from typing import NamedTuple

from ..errors import InputError, Remedy
from .parsing import NUMBER, NotOfThisKind, to_number

TOP_STARS = 5
_UNIT = (
    r"(?:stars?|sternen?|stern|[ée]toiles?|estrellas?|estrelas?|stell[ae]|sterren|ster|stjärn\w+|stjerne\w?|"
    r"gwiazd\w+|yıldız|tähteä|звезд\w*|звёзд\w*|зір\w+|bubbles?|points?|punkten?|балл\w*|つ?星|颗星|分|点|점|[★⭐*])"
)
_OUT_OF = r"(?:/|out of|of|von|sur|de|su|van|av|af|ud af|z|na|из|із)"
_LABEL = r"(?:(?:[^\W\d_]{4}|[^\x00-\x7f]|a-star)\D{0,20}?)?"  # as in "Rated 4", but not "PG-13"
_RATING = re.compile(
    rf"{_LABEL}(?P<value>\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)[\s_-]*(?P<unit>{_UNIT})?"
    rf"\s*(?:{_OUT_OF}\s*(?P<scale>{NUMBER}))?[\s-]*(?P<last_unit>{_UNIT})?(?: rating)?\.?"
)
_SCALE_FIRST = re.compile(
    rf"(?P<scale>\d+)\s*(?:つ星のうち|星中的?|点中|점 만점에|üzerinden)\s*(?P<value>{NUMBER}).{{0,7}}"
)
_PERCENT = re.compile(rf"({NUMBER}) ?%")
_DRAWN = re.compile(r"([★⭐*]*)(½?)☆*")
_SPELT = re.compile(r"(one|two|three|four|five)(?:[ _]stars?)?")
_UNRATED = re.compile(r"unrated|(?:not?|keine?|sans|sin|sem|без|нет) \D{3,30}|\w*unspecified")
_SCALE = Remedy("rating_scale", "--rating-scale 10 reads ratings out of 10; --column rating= leaves them unused.")


class Rating(NamedTuple):
    value: float  # 0 for unrated
    scale: float | None = None  # where the cell states it


def read_rating(cell: str) -> Rating:
    """From such as "4", "4,5", "4/5", "4,0 von 5 Sternen", "80%", "FOUR" or "★★★★☆"."""
    if re.fullmatch(NUMBER, text := _tidy(cell)):
        return Rating(to_number(text))
    if match := _SCALE_FIRST.fullmatch(text) or _RATING.fullmatch(text):
        return Rating(to_number(match["value"]), to_number(match["scale"]) if match["scale"] else None)
    if drawn := _DRAWN.fullmatch(text.replace(" ", "")):
        return Rating(len(drawn[1]) + len(drawn[2]) / 2, TOP_STARS)
    if percent := _PERCENT.fullmatch(text):
        return Rating(to_number(percent[1]), 100)
    if spelt := _SPELT.fullmatch(text):
        return Rating(1 + ("one", "two", "three", "four", "five").index(spelt[1]), TOP_STARS)
    if _UNRATED.fullmatch(text):
        return Rating(0)
    raise NotOfThisKind(f"the rating {cell[:40]!r} is not a number")


def speaks_of_stars(cell: str) -> bool:
    """Whether a cell is a rating whatever its column is called."""
    text = _tidy(cell)
    if match := _RATING.fullmatch(text):
        return bool(match["unit"] or match["last_unit"]) or match["scale"] in ("5", "10")
    return bool(_SCALE_FIRST.fullmatch(text) or ("*" not in text and _DRAWN.fullmatch(text)))


def _tidy(cell: str) -> str:
    return " ".join(cell.lower().replace("\ufe0f", "").split())


def parse_rating(cell: str, scale: float = TOP_STARS, may_be_unrated: bool = True) -> float | None:
    """Stars, or None for unrated. Less than one star, such as half of one, counts as one."""
    value, stated = read_rating(cell)
    if value == 0 and may_be_unrated:
        return None
    scale = stated or scale
    if not 0 < value <= scale < float("inf"):
        raise InputError(f"the rating {cell[:40]} is outside 1 to {scale:g}", _SCALE)
    return max(1.0, value * TOP_STARS / scale)
