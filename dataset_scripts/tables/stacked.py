"""Several tables as one, with every column that any of them has."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

import pyarrow as pa

from .base import ArrowRows, RecordRows, Rows, Table
from .records import RecordTable


class StackedTable(RecordTable):
    """Each batch comes from one table, whose number is its `part`."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self.name, self.origin = f"{tables[0].name} and {len(tables) - 1:,} more", tables[0].origin
        self._tables = tables

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(table.columns for table in self._tables)))

    @cached_property
    def schema(self) -> pa.Schema:
        return self._tables[0].schema if self._are_alike else super().schema

    def batches(self) -> Iterator[Rows]:
        for part, table in enumerate(self._tables):
            for rows in table.batches():
                yield self.adopt(rows, part)

    def adopt(self, rows: Rows, part: int) -> Rows:
        if isinstance(rows, ArrowRows) and not self._are_alike:
            rows = RecordRows(rows.numbers, rows.records(), faults=rows.faults, unreadable=rows.unreadable)
        rows.part = part
        return rows

    @cached_property
    def _are_alike(self) -> bool:
        first = self._tables[0]
        return all(not isinstance(table, RecordTable) and table.schema == first.schema for table in self._tables)
