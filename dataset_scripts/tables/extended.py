"""A table with columns added, and nothing else changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import pyarrow as pa

from ..notices import notify
from .base import ArrowRows, RecordRows, Rows, Table


class ExtendedTable(Table):
    """`source` with the `added` fields last. `extend` gives each batch of rows with its new columns."""

    def __init__(
        self, source: Table, added: Sequence[pa.Field], extend: Callable[[], Iterable[tuple[Rows, list[pa.Array]]]]
    ) -> None:
        self.name, self.unit, self.origin = source.name, source.unit, source.origin
        self._source, self._added, self._extend = source, added, extend
        self._renamed: dict[str, str] = {}
        for name in (field.name for field in added if field.name in source.columns):
            self._renamed[name] = f"input_{name}"
            while self._renamed[name] in source.columns:
                self._renamed[name] = f"input_{self._renamed[name]}"
            notify(source.name, f"its own {name!r} column is kept as {self._renamed[name]!r}.")

    @cached_property
    def columns(self) -> list[str]:
        return [self._renamed.get(name, name) for name in self._source.columns] + [f.name for f in self._added]

    @cached_property
    def schema(self) -> pa.Schema:
        fields = [*self._source.schema, *self._added]
        return pa.schema(field.with_name(name) for field, name in zip(fields, self.columns, strict=True))

    def batches(self) -> Iterator[Rows]:
        for rows, added in self._extend():
            if isinstance(rows, ArrowRows):
                yield replace(rows, data=pa.RecordBatch.from_arrays(rows.data.columns + added, schema=self.schema))
                continue
            records = [{self._renamed.get(key, key): cell for key, cell in record.items()} for record in rows.records()]
            for field, cells in zip(self._added, added, strict=True):
                for record, cell in zip(records, cells.to_pylist(), strict=True):
                    record[field.name] = cell
            yield RecordRows(rows.numbers, records, faults=rows.faults, unreadable=rows.unreadable)
