"""How much a row of names looks like the header of a table of reviews, or of products."""

from collections.abc import Sequence
from functools import lru_cache

from ..flattening import field_key, squashed
from .descriptions import PRODUCT_FIELDS
from .names import read_name
from .namings import OF_REVIEWS, PRODUCT_FACT, PRODUCT_KEY, TEXT

_LONGEST_NAME = 60
_NAMES_READ = 500


def review_header_score(cells: Sequence[str], chosen: Sequence[str] = ()) -> int:
    """How many of the cells are names that a file of reviews might use, or that the user gave."""
    named = set(map(squashed, chosen))
    short = (cell for cell in cells[:_NAMES_READ] if 0 < len(cell) < _LONGEST_NAME)
    return sum(_names_a_role(cell) or (bool(named) and squashed(cell) in named) for cell in short)


def product_header_score(cells: Sequence[str]) -> int:
    """The same for a file of products. A column of review text counts against it."""
    short = [cell for cell in cells[:_NAMES_READ] if len(cell) < _LONGEST_NAME]
    known = sum(map(_names_a_product_field, short))
    return min(known, 1) if any(map(names_the_text, short)) else known


@lru_cache(maxsize=4096)
def names_the_text(name: str) -> bool:
    reading = read_name(name)
    return not reading.is_loose and reading.says("text review comment feedback") and bool(TEXT.fit(reading))


def text_key(keys: Sequence[str], chosen: str | Sequence[str] = ()) -> str:
    """Which of some dictionaries' keys a bare text among them should take."""
    named = [chosen] if isinstance(chosen, str) else list(chosen)
    given = (key for key in keys if squashed(key) in map(squashed, named))
    best = sorted(filter(names_the_text, keys), key=lambda key: TEXT.fit(read_name(key)) or ())
    return next(iter([*given, *filter(None, named), *best]), "text")


@lru_cache(maxsize=4096)
def _names_a_role(name: str) -> bool:
    reading = read_name(name)
    return not reading.is_loose and any(naming.fit(reading) for naming in OF_REVIEWS)


def _names_a_product_field(name: str) -> bool:
    reading = read_name(name)
    is_known = not reading.is_loose and (PRODUCT_KEY.fit(reading) or PRODUCT_FACT.fit(reading))
    return bool(is_known) or squashed(field_key(name)) in PRODUCT_FIELDS
