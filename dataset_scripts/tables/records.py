"""Tables whose rows are dictionaries."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any

import pyarrow as pa

from ..errors import InputError
from .base import BATCH_CHARACTERS, RecordRows, Rows, Table, chunks, to_json

_TYPES: list[tuple[set[type], pa.DataType]] = [
    ({str}, pa.string()),
    ({bool}, pa.bool_()),
    ({int}, pa.int64()),
    ({int, float}, pa.float64()),
    ({datetime.date}, pa.date32()),
    ({datetime.datetime}, pa.timestamp("us")),
]
_MEASURE_EVERY = 64


class RecordTable(Table):
    """A key may first appear in the last row, so the columns and types take a pass to learn."""

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(map(_keys, self.batches()))))

    @cached_property
    def first_columns(self) -> list[str]:
        return _keys(self.head)

    @cached_property
    def schema(self) -> pa.Schema:
        """A column that is nested or of mixed types is text."""
        kinds: dict[str, set[type]] = defaultdict(set)
        for rows in self.batches():
            for column in self.columns:
                kinds[column] |= {_kind(value) for value in rows.values(column) if value is not None}
        return pa.schema(
            (column, next((arrow for python, arrow in _TYPES if kinds[column] <= python), pa.string()))
            for column in self.columns
        )


class ListTable(RecordTable):
    def __init__(
        self, name: str, records: Callable[[], Iterable[Any]], unit: str, numbers: Sequence[int] | None = None
    ) -> None:
        self.name, self.unit, self._records = name, unit, records
        self._numbers = numbers or range(1, 2**63 - 1)

    def batches(self) -> Iterator[Rows]:
        done = 0
        for many in chunks(self._records()):
            for records in chunks(many, _rows_that_fit(many)):
                yield checked(RecordRows(self._numbers[done : done + len(records)], records))
                done += len(records)


def checked(rows: RecordRows) -> RecordRows:
    if set(map(type, rows.data)) - {dict}:
        for at, record in enumerate(rows.data):
            if not isinstance(record, dict):
                rows.faults[at] = InputError(f"expected an object with named fields, not {record!r:.40}")
                rows.data[at] = {}
                rows.unreadable.add(at)
    return rows


def _rows_that_fit(records: list[Any]) -> int:
    """Records may share one long description, which costs memory only once it is copied for each."""
    longest = 1
    with suppress(TypeError):
        longest = max((len(to_json(record)) for record in records[::_MEASURE_EVERY]), default=1)
    return BATCH_CHARACTERS // longest + 1


def _keys(rows: Rows) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(dict.fromkeys(map(tuple, rows.records())))))


def _kind(value: Any) -> type:
    return object if type(value) is int and abs(value) > 2**53 else type(value)  # too long for a float
