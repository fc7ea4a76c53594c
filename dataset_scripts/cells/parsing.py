"""What every reader of cells shares."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError

LONGEST_CELL = 500  # no number or date is longer, and some patterns are slow on long text
NUMBER = r"[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?"
_BLANKS = {"", "-", "--", "\u2013", "\u2014", "n/a", "#n/a", "na", "nan", "none", "null", "nil", "\\n", "nat", "<na>"}
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ("validation", "valid", "val", "dev"), "validation"
)


class NotOfThisKind(InputError):
    """The cell is something else altogether, such as a word where a number should be."""


def parse_column(cells: pa.Array, parse: Callable[[str], Any]) -> tuple[list[Any], np.ndarray, dict[int, InputError]]:
    """Parse each distinct cell once: the values, which of them each cell has, and the errors by position.

    Blank and bad cells have the value None.
    """
    distinct = cells.fill_null("").dictionary_encode()
    codes = distinct.indices.to_numpy()
    values: list[Any] = []
    errors: dict[int, InputError] = {}
    for code, cell in enumerate(distinct.dictionary.to_pylist()):
        try:
            values.append(None if is_blank(cell) else parse(cell.strip()[:LONGEST_CELL]))
        except InputError as error:
            values.append(None)
            errors[code] = error
    bad = np.flatnonzero(np.isin(codes, list(errors))) if errors else ()
    return values, codes, {int(at): errors[codes[at]] for at in bad}


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in _BLANKS


def to_number(text: str) -> float:
    return float(text.replace(",", "."))


def parse_split(cell: str) -> str:
    if cell.lower() not in _SPLITS:
        raise NotOfThisKind(f"the split {cell[:40]!r} is not train, validation or test")
    return _SPLITS[cell.lower()]
