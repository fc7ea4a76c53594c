"""Tables that are already typed: Parquet files and Arrow tables."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError, first_line
from .base import BATCH_CHARACTERS, BATCH_ROWS, ArrowRows, Rows, Table
from .files import File

PARQUET_MAGIC = b"PAR1"
# Parquet stores a repeated value once, however long, but it is copied for each row that is read.
_ROWS_MEASURED, _ROWS_AT_ONCE = 16, 1_000
_ARROW_BYTES = BATCH_CHARACTERS // 2


class ArrowTable(Table):
    def __init__(self, name: str, schema: pa.Schema, batches: Callable[[], Iterable[pa.RecordBatch]]) -> None:
        self.name, self._schema, self._batches = name, schema, batches

    @classmethod
    def of(cls, name: str, table: pa.Table) -> "ArrowTable":
        return cls(name, table.schema, lambda: table.to_batches(_rows_that_fit(table.nbytes, len(table), BATCH_ROWS)))

    @property
    def columns(self) -> list[str]:
        return self._schema.names

    @property
    def schema(self) -> pa.Schema:
        return self._schema

    def batches(self) -> Iterator[Rows]:
        done = 0
        try:
            for batch in _full(self._batches()):
                yield ArrowRows(range(done + 1, done + len(batch) + 1), batch)
                done += len(batch)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{self.place(done + 1)}: the file is corrupt ({first_line(error)}).") from error
        if not done:
            yield ArrowRows([], pa.RecordBatch.from_pylist([], self._schema))


def open_parquet(file: File) -> ArrowTable:
    with file.open_stored() as stored:
        source = file.path if file.path and stored.read(4) == PARQUET_MAGIC else pa.py_buffer(file.read_whole())

    def batches() -> Iterator[pa.RecordBatch]:
        with pq.ParquetFile(source, pre_buffer=False) as parquet:
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            sizes = [(group.total_byte_size, group.num_rows) for group in groups]
            sizes += [(first.nbytes, len(first)) for first in islice(parquet.iter_batches(_ROWS_MEASURED), 1)]
            yield from parquet.iter_batches(min((_rows_that_fit(*each, _ROWS_AT_ONCE) for each in sizes), default=1))

    try:
        return ArrowTable(file.name, pq.read_schema(source), batches)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.name}: the Parquet file is truncated or corrupt ({first_line(error)})") from error


def _rows_that_fit(size: int, rows: int, most: int) -> int:
    return min(most, _ARROW_BYTES * rows // (size + 1) + 1) if rows else most


def _full(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Small batches joined into ones of the usual size."""
    held: list[pa.RecordBatch] = []
    rows = size = 0
    for part in filter(len, parts):
        held.append(part)
        rows, size = rows + len(part), size + part.nbytes
        if rows >= BATCH_ROWS or size >= _ARROW_BYTES:
            batch, held, rows, size = pa.concat_batches(held) if len(held) > 1 else part, [], 0, 0
            yield batch
    if held:
        yield pa.concat_batches(held)
