"""What the cells of a column look like, judged from some of a table's rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby, islice, product
from typing import Any

import numpy as np

from ..cells.dates import parse_date
from ..cells.parsing import LONGEST_CELL, NUMBER, NotOfThisKind, is_blank, to_number
from ..errors import InputError
from ..switches import NO, YES
from ..tables.base import Rows, cell_text, first_item
from .names import Name, read_name

_RUNS, _RUN_ROWS = 10, 100  # runs of neighbours, since a product's reviews usually stand together
_DISTINCT_JUDGED = 60
_DEEPEST, _MOST_NESTED = 6, 500
_STRUCTURE = re.compile(r"""\[\s*(?:\]|[\[{]|u?['"]).*|\{\s*(?:\}|u?['"]).*""", re.DOTALL)
_NOT_WORDS = re.compile(r"(?:https?://|www\.)\S+|\S+@\S+\.\w+|(?=\S*\d)[A-Za-z\d_:/.+=-]+|[\W\d_]+")
_PROSE = re.compile(r"(?:\S+\s+){3}\S|[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{6}|(?:[\uac00-\ud7af]+\W+){2}\w")


class Column:
    def __init__(self, name: str, parts: Sequence[Rows], reading: Name | None = None) -> None:
        self.name, self.reading, self._parts = name, reading or read_name(name), parts

    def __repr__(self) -> str:
        return repr(self.name)

    @cached_property
    def _values(self) -> list[Any]:
        return [value for rows in self._parts for value in rows.values(self.name)]

    @cached_property
    def cells(self) -> list[str]:
        """The start of each cell, or "" where it is blank."""
        texts = ((cell_text(value) or "")[:LONGEST_CELL].strip() for value in self._values)
        return ["" if is_blank(text) else text for text in texts]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, self.cells))

    @cached_property
    def filled(self) -> int:
        return self.counts.total()

    @cached_property
    def numbers(self) -> set[float]:
        return {to_number(cell) for cell in self.counts if re.fullmatch(NUMBER, cell.lower())}

    @cached_property
    def mean_length(self) -> float:
        return sum(map(len, self.cells)) / max(self.filled, 1)

    @property
    def is_the_products(self) -> bool:
        """A field of the record that the review lies in, or of a product that lies in the review."""
        return self.name.lower().startswith("product.")

    @cached_property
    def is_in_list(self) -> bool:
        """Of a list of objects, such as a review's replies, it is the first one's field."""
        parents = (self.name[:at] for at, character in enumerate(self.name) if character == ".")
        return any(isinstance(cell, list) for parent in parents for rows in self._parts for cell in rows.values(parent))

    @cached_property
    def holds_structure(self) -> bool:
        return any(isinstance(value, list | dict | tuple) for value in self._values)

    @cached_property
    def is_nested(self) -> bool:
        """Lists or objects, or their literals."""
        return self.holds_structure or self.mostly(_STRUCTURE.fullmatch)

    @cached_property
    def holds_objects(self) -> bool:
        return any(isinstance(first_item(value), dict) for value in self._values)

    @cached_property
    def holds_words(self) -> bool:
        """Not numbers, codes, links, dates, or yes and no."""
        return not self.is_nested and self.mostly(_is_words) and not self.holds_dates

    @cached_property
    def holds_prose(self) -> bool:
        return self.holds_words and self.share(_PROSE.search) >= 1 / 4

    @cached_property
    def holds_dates(self) -> bool:
        """Written as dates. Any number could be one."""
        return self.mostly(lambda cell: len(cell) < 60 and not cell.isdigit() and reads_as(parse_date, cell))

    @cached_property
    def holds_switches(self) -> bool:
        return self.mostly(lambda cell: cell.lower() in YES or cell.lower() in NO)

    @cached_property
    def stands_in_runs(self) -> bool:
        return len(list(groupby(self.cells))) == len(self.counts)

    @cached_property
    def counts_rows(self) -> bool:
        """1, 2, 3 and so on, as an index does."""
        start = self.cells[:_RUN_ROWS]
        return all(map(str.isdecimal, start)) and len(start) > 2 and set(np.diff(list(map(float, start)))) == {1}

    def share(self, holds: Callable[[str], Any]) -> float:
        """Of the filled cells."""
        judged = list(islice(self.counts.items(), 0, None, len(self.counts) // _DISTINCT_JUDGED + 1))
        return sum(count for cell, count in judged if holds(cell)) / max(sum(count for _, count in judged), 1)

    def mostly(self, holds: Callable[[str], Any]) -> bool:
        return self.share(holds) >= 1 / 2

    def share_read_by(self, parse: Callable[[str], Any]) -> float:
        return self.share(lambda cell: reads_as(parse, cell))

    def repeats_within(self, groups: "Column | None") -> int:
        """How many rows bear out that the column has one value for each group. None do, if any group has two."""
        values = self._by_group(groups)
        return 0 if self.varies_within(groups) else sum(len(each) - 1 for each in values)

    def varies_within(self, groups: "Column | None") -> bool:
        return any(len(set(each)) > 1 for each in self._by_group(groups))

    def groups_rows_like(self, other: "Column") -> bool:
        return not self.varies_within(other) and not other.varies_within(self)

    def _by_group(self, groups: "Column | None") -> list[list[str]]:
        values = defaultdict(list)
        for group, cell in zip(groups.cells, self.cells, strict=True) if groups else ():
            if group and cell:
                values[group].append(cell)
        return list(values.values())


def reads_as(parse: Callable[[str], Any], cell: str) -> bool:
    """A cell that is of the right kind but wrong, such as 7 stars, still shows what its column is."""
    try:
        parse(cell)
    except InputError as error:
        return not isinstance(error, NotOfThisKind)
    return True


def sample_of(heads: Sequence[Rows]) -> list[Rows]:
    """Runs of rows from all over the first batch of one or more tables."""
    heads = heads[:: len(heads) // (2 * _RUNS) + 1]
    runs = max(_RUNS // len(heads), 1)
    parts = []
    for rows in heads:
        positions = np.arange(len(rows))
        if len(rows) > runs * _RUN_ROWS:
            starts = np.linspace(0, len(rows) - _RUN_ROWS, runs).astype(int)
            positions = (starts[:, None] + np.arange(_RUN_ROWS)).ravel()
        parts.append(
            rows.take(np.setdiff1d(positions, list(rows.unreadable)))
            if rows.unreadable or len(positions) < len(rows)
            else rows
        )
    return parts


def nested_names(
    parts: Sequence[Rows], names: Sequence[str], enters: Callable[[list[Any]], bool] = lambda values: True
) -> list[str]:
    """Such as `votes.useful`, for the columns of objects that it `enters`."""
    found: list[str] = []
    for _ in range(_DEEPEST):
        inner: dict[str, None] = {}
        for name, rows in product(names, parts):
            if rows.holds_objects(name) and enters(values := rows.values(name)):
                cells = (cell for cell in map(first_item, values) if isinstance(cell, dict))
                inner |= {f"{name}.{key}": None for cell in cells for key in cell}
        found += (names := list(islice(inner, _MOST_NESTED - len(found))))
    return found


def _is_words(cell: str) -> bool:
    is_emoji = not cell.isascii() and not any(map(str.isalnum, cell)) and not set(cell) <= set("★☆⭐\ufe0f ")
    return is_emoji or not (_NOT_WORDS.fullmatch(cell) or cell.lower() in ("true", "false"))
