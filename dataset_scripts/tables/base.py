"""What every table offers, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..flattening import encodable, scalar_text, storable

BATCH_ROWS, BATCH_CHARACTERS = 10_000, 1 << 25
Record = dict[str, Any]
HeaderScore = Callable[[Sequence[str]], int]  # how much a row looks like the header that is wanted
_Item = TypeVar("_Item")


@dataclass
class Rows(ABC):
    """A batch of rows, and what is wrong with any of them."""

    numbers: Sequence[int]  # as the user would find them in the file
    faults: dict[int, InputError] = field(default_factory=dict, kw_only=True)  # by position in the batch
    unreadable: set[int] = field(default_factory=set, kw_only=True)  # rows with no cell to trust, or no review
    totals: set[int] = field(default_factory=set, kw_only=True)  # those of them that add up the others
    part: int = field(default=0, kw_only=True)  # which of several stacked tables they come from

    def __len__(self) -> int:
        return len(self.numbers)

    @abstractmethod
    def records(self) -> list[Record]:
        """The rows as they were given."""

    def take(self, positions: np.ndarray) -> "Rows":
        """Some of the rows, with what is known of them."""
        rows = self._take(positions.astype(np.int64))
        rows.part = self.part
        for new, old in enumerate(positions.tolist() if self.faults or self.unreadable else ()):
            if old in self.faults:
                rows.faults[new] = self.faults[old]
            if old in self.unreadable:
                rows.unreadable.add(new)
            if old in self.totals:
                rows.totals.add(new)
        return rows

    @abstractmethod
    def _take(self, positions: np.ndarray) -> "Rows": ...

    @abstractmethod
    def values(self, column: str) -> list[Any]:
        """A column's cells as they were given. `votes.useful` reaches into a nested column."""

    def holds_objects(self, column: str) -> bool:
        return any(isinstance(first_item(cell), dict) for cell in self.values(column))

    def text(self, column: str) -> pa.Array:
        """A column's cells as they would be typed, so that one parser serves every format."""
        values = self.values(column)
        kinds = set(map(type, values))
        if kinds <= {int, float, type(None)}:  # ratings and votes have few distinct values
            return pa.array(list(map({value: cell_text(value) for value in set(values)}.get, values)), pa.string())
        if kinds == {list}:  # such as Amazon's pairs of votes
            with suppress(TypeError):
                return pa.array(list(map(to_json, values)), pa.string())
        texts = values if kinds <= {str, type(None)} else list(map(cell_text, values))
        try:
            return pa.array(texts, pa.string())
        except UnicodeEncodeError:
            return pa.array((text and encodable(text) for text in texts), pa.string())


@dataclass
class RecordRows(Rows):
    data: list[Record]

    def records(self) -> list[Record]:
        return self.data

    def _take(self, positions: np.ndarray) -> Rows:
        return RecordRows([self.numbers[at] for at in positions], [self.data[at] for at in positions])

    def values(self, column: str) -> list[Any]:
        values = list(map(dict.get, self.data, repeat(column)))
        if "." not in column or any(value is not None for value in values):
            return values
        return _nested_values(self, column)


@dataclass
class ArrowRows(Rows):
    data: pa.RecordBatch

    def records(self) -> list[Record]:
        return self.data.to_pylist()

    def _take(self, positions: np.ndarray) -> Rows:
        return ArrowRows([self.numbers[at] for at in positions], self.data.take(positions))

    def values(self, column: str) -> list[Any]:
        if (cells := self.array(column)) is None:
            return _nested_values(self, column)
        return cells.to_pylist(maps_as_pydicts="lossy" if pa.types.is_map(cells.type) else None)

    def array(self, column: str) -> pa.Array | None:
        at = self.data.schema.get_field_index(column)
        return None if at < 0 else self.data.column(at)

    def holds_objects(self, column: str) -> bool:
        cells = self.array(column)
        return (cells is None or pa.types.is_nested(cells.type)) and super().holds_objects(column)

    def text(self, column: str) -> pa.Array:
        if (cells := self.array(column)) is not None:
            if cells.type in (pa.string(), pa.large_string(), pa.string_view(), pa.date32()) or pa.types.is_integer(
                cells.type
            ):
                return pc.cast(cells, pa.string())
            if cells.type in (pa.float32(), pa.float64()):  # ratings have few distinct values
                distinct = cells.dictionary_encode()
                return pa.array(map(cell_text, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)
        return super().text(column)


@dataclass(frozen=True)
class Origin:
    """How a table was stored."""

    encoding: str | None = None
    workbook: Path | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    is_for_spreadsheets: bool = False  # a workbook, or text with a byte-order mark
    delimiter: str | None = None


class Table(ABC):
    """Rows that can be read any number of times, a batch at a time."""

    name: str
    unit = "row"
    origin = Origin()
    _after_head: Iterator[Rows] | None = None

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """Every column, in order."""

    @property
    @abstractmethod
    def schema(self) -> pa.Schema:
        """Types that hold every cell."""

    @abstractmethod
    def batches(self) -> Iterator[Rows]:
        """At least one batch, which may be empty."""

    @property
    def first_columns(self) -> list[str]:
        """The columns that are known without reading to the end."""
        return self.columns

    @cached_property
    def head(self) -> Rows:
        self._after_head = self.batches()
        return next(self._after_head)

    def read(self) -> Iterator[Rows]:
        """`batches`, but going on from the `head` if it still can, so that those rows are parsed only once."""
        rest, self._after_head = self._after_head, None
        return self.batches() if rest is None else chain([self.head], rest)

    def close(self) -> None:
        """Keep the `head`, but no open file."""
        _, self._after_head = self.head, None

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"


def cell_text(value: Any) -> str | None:
    """A cell as a person would type it: 5.0 is "5", and a list is JSON."""
    if isinstance(value, list | dict | tuple | np.ndarray):
        try:
            return to_json(value).decode()
        except TypeError:  # half of an emoji, or a very long integer
            return to_json(storable(value)).decode()
    return scalar_text(value)


def _json_fallback(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else scalar_text(value)


to_json = partial(orjson.dumps, default=_json_fallback, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY)


def chunks(
    items: Iterable[_Item],
    size: int = BATCH_ROWS,
    characters: Callable[[_Item], int] | None = None,
    room: int = BATCH_CHARACTERS,
) -> Iterator[list[_Item]]:
    """Lists of `size` items, or fewer of very long ones. The first is given even when there is nothing."""
    remaining = iter(items)

    def take() -> list[_Item]:
        if characters is None:
            return list(islice(remaining, size))
        chunk, left = [], room
        for item in islice(remaining, size):
            chunk.append(item)
            if (left := left - characters(item)) < 0:
                break
        return chunk

    yield take()
    yield from iter(take, [])


def _nested_values(rows: Rows, column: str) -> list[Any]:
    parent, _, child = column.rpartition(".")
    if not parent:
        return [None] * len(rows)
    return [cell.get(child) if isinstance(cell, dict) else None for cell in map(first_item, rows.values(parent))]


def first_item(cell: Any) -> Any:
    """A list of objects, such as a review's products, stands for its first."""
    return cell[0] if isinstance(cell, list) and cell else cell
