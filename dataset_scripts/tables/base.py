"""What every table offers, whatever its format."""

import datetime
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice, repeat
from typing import Any, TypeVar

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

BATCH_ROWS, BATCH_CHARACTERS = 10_000, 1 << 25
Record = dict[str, Any]
HeaderScore = Callable[[Sequence[str]], int]  # how much a row looks like the header that is wanted
_Item = TypeVar("_Item")


@dataclass
class Rows(ABC):
    """A batch of rows, and what is wrong with any of them."""

    numbers: Sequence[int]  # as the user would find them in the file
    faults: dict[int, str] = field(default_factory=dict, kw_only=True)  # by position in the batch
    unreadable: set[int] = field(default_factory=set, kw_only=True)  # rows with no cell to trust, or no review
    totals: set[int] = field(default_factory=set, kw_only=True)  # those of them that add up the others

    def __len__(self) -> int:
        return len(self.numbers)

    @abstractmethod
    def records(self) -> list[Record]:
        """The rows as they were given."""

    @abstractmethod
    def take(self, positions: np.ndarray) -> "Rows":
        """Some of the rows, without their faults."""

    @abstractmethod
    def values(self, column: str) -> list[Any]:
        """A column's cells as they were given. `votes.useful` reaches into a nested column."""

    def holds_objects(self, column: str) -> bool:
        return dict in map(type, self.values(column))

    def text(self, column: str) -> pa.Array:
        """A column's cells as they would be typed, so that one parser serves every format."""
        values = self.values(column)
        kinds = set(map(type, values))
        if kinds <= {str, type(None)}:
            return pa.array(values, pa.string())
        if kinds == {list}:
            return pa.array(list(map(to_json, values)), pa.string())
        if kinds <= {int, float, type(None)}:  # ratings and votes have few distinct values
            return pa.array(list(map({value: cell_text(value) for value in set(values)}.get, values)), pa.string())
        return pa.array(map(cell_text, values), pa.string())


@dataclass
class RecordRows(Rows):
    data: list[Record]

    def records(self) -> list[Record]:
        return self.data

    def take(self, positions: np.ndarray) -> Rows:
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

    def take(self, positions: np.ndarray) -> Rows:
        return ArrowRows([self.numbers[at] for at in positions], self.data.take(positions))

    def values(self, column: str) -> list[Any]:
        if column not in self.data.schema.names:
            return _nested_values(self, column)
        return self.data[column].to_pylist(maps_as_pydicts="lossy" if pa.types.is_map(self.data[column].type) else None)

    def holds_objects(self, column: str) -> bool:
        return pa.types.is_struct(self.data[column].type)

    def text(self, column: str) -> pa.Array:
        if column in self.data.schema.names:
            cells = self.data[column]
            if cells.type in (pa.string(), pa.large_string(), pa.date32()) or pa.types.is_integer(cells.type):
                return pc.cast(cells, pa.string())
            if cells.type in (pa.float32(), pa.float64()):  # ratings have few distinct values
                distinct = cells.dictionary_encode()
                return pa.array(map(cell_text, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)
        return super().text(column)


class Table(ABC):
    """Rows that can be read any number of times, a batch at a time."""

    name: str
    unit = "row"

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
        return next(self.batches())

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"


def cell_text(value: Any) -> str | None:
    """A cell as a person would type it: 5.0 is "5", and a list is JSON."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, list | dict | tuple):
        return to_json(value).decode()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


to_json = partial(orjson.dumps, default=cell_text, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY)


def chunks(
    items: Iterable[_Item], size: int = BATCH_ROWS, characters: Callable[[_Item], int] | None = None
) -> Iterator[list[_Item]]:
    """Lists of `size` items, or fewer of very long ones. The first is given even when there is nothing."""
    remaining = iter(items)

    def take() -> list[_Item]:
        if characters is None:
            return list(islice(remaining, size))
        chunk, room = [], BATCH_CHARACTERS
        for item in islice(remaining, size):
            chunk.append(item)
            if (room := room - characters(item)) < 0:
                break
        return chunk

    yield take()
    yield from iter(take, [])


def _nested_values(rows: Rows, column: str) -> list[Any]:
    parent, _, child = column.rpartition(".")
    if not parent:
        return [None] * len(rows)
    return [cell.get(child) if isinstance(cell, dict) else None for cell in rows.values(parent)]
