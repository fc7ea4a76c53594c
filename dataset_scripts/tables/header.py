"""Finds the header of a sheet or a delimited file, which may stand under a title, or be absent."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..notices import notify
from ..options import ReadOptions
from .base import HeaderScore

ROWS_SEARCHED = 30
_REPEAT = re.compile(r" \(repeat \d+\)$")
_NUMBERED = re.compile(r"column[ _]?\d+", re.IGNORECASE)
_VALUE = re.compile(r"[+-]?\d[\d.,:/ TZ+-]*|https?://\S+")
_LONGEST_NAME_WORDS = 5


@dataclass(frozen=True)
class Header:
    names: list[str]
    rows_before_data: int
    is_in_file: bool = True

    def announce(self, source: str) -> None:
        if not self.is_in_file:
            notify(source, f"it has no header, so its columns are called {self.names[0]!r} and so on.")
        if (first := self.rows_before_data + (not self.is_in_file)) > 1:
            what = "the header is" if self.is_in_file else "the table starts at"
            notify(source, f"{what} row {first}; the rows above it are not data.", level=logging.INFO)


def find_header(given: Sequence[Sequence[str]], score: HeaderScore, options: ReadOptions) -> Header:
    """The row with the most known names, or else the last above the data that is about as wide."""
    rows = [[cell.strip() for cell in row] for row in given]
    widths = [sum(map(bool, row)) for row in rows]
    scores = [score(row) - sum(map(_is_value, row)) for row in rows]
    # One known name may be chance, such as a review that says "Review", unless all above it is narrower.
    likely = [
        at for at, known in enumerate(scores) if known > 1 or (known > 0 and max(widths[:at], default=0) < widths[at])
    ]
    wide = [at for at in range(widths.index(max(widths)) + 1) if 2 * widths[at] > max(widths)] or [0]
    if likely:
        at = max(likely, key=lambda at: (scores[at], widths[at]))
    elif (names := [at for at in wide if not _is_data(rows[at], rows[at + 1 :])]) and not _numbers_columns(options):
        at = names[-1]
    else:
        return Header([f"column {number + 1}" for number in range(len(rows[wide[0]]))], wide[0], is_in_file=False)
    return Header(distinct_names(given[at]), at + 1)


def distinct_names(header: Sequence[str]) -> list[str]:
    """Column names that can be keys. `heading` gives back what the file had."""
    seen: Counter[str] = Counter()
    names = []
    for name in header:
        names.append(f"{name} (repeat {seen[name]})" if seen[name] else name)
        seen[name] += 1
    return names


def heading(name: str) -> str:
    return _REPEAT.sub("", name)


def _is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell))


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    if [cell for cell in row if cell] == [str(number) for number in range(sum(map(bool, row)))]:
        return False  # pandas' names for unnamed columns
    recurs = any(cell and cell == other for each in below for cell, other in zip(row, each, strict=False))
    return (recurs and row not in below) or any(_is_value(cell) or _is_sentence(cell) for cell in row)


def _is_sentence(cell: str) -> bool:
    """A form's question is a name, however long."""
    is_long = len(cell.split(maxsplit=_LONGEST_NAME_WORDS)) > _LONGEST_NAME_WORDS
    return cell.endswith(("!", "。")) or (is_long and not re.search(r"[?？:(\[]", cell))


def _numbers_columns(options: ReadOptions) -> bool:
    """Asking for "column 1" says that the file has no header."""
    return any(_NUMBERED.fullmatch(name) for name in options.column_names)
