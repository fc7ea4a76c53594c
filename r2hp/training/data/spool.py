"""Training data on disk, so that its size is not limited by memory."""

import tempfile
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts.options import Label
from dataset_scripts.schema import SCHEMA

_SMALL_COLUMNS = [name for name in SCHEMA.names if name not in ("review_id", "title", "text", "metadata")]


class Spool:
    """A review table in a temporary file that has no name. Only its small columns are in memory."""

    small_columns: pa.Table  # and each text's `length`

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the Spool
        weakref.finalize(self, self._file.close)

    def write(self, batches: Iterator[pa.RecordBatch]) -> None:
        kept = []
        self._file.seek(0)
        with pa.ipc.new_stream(self._file, SCHEMA, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
            for batch in batches:
                writer.write_batch(batch)
                small = pa.concat_batches([batch.select(_SMALL_COLUMNS)])  # a copy, which holds no larger buffer alive
                kept.append(small.append_column("length", pc.utf8_length(batch["text"])))
        self.small_columns = pa.Table.from_batches(kept)

    def read(self, rows: np.ndarray, columns: Sequence[str] = SCHEMA.names) -> Iterator[pa.Table]:
        """The rows where `rows` is True, a batch at a time."""
        self._file.seek(0)
        options = pa.ipc.IpcReadOptions(included_fields=list(map(SCHEMA.get_field_index, columns)))
        start = 0
        for batch in pa.ipc.open_stream(self._file, options=options):
            if (wanted := rows[start : start + len(batch)]).any():
                yield pa.Table.from_batches([batch.filter(wanted)])
            start += len(batch)


@dataclass(frozen=True)
class Part:
    """The labelled reviews of one split."""

    spool: Spool
    rows: np.ndarray
    label: Label

    @property
    def small_columns(self) -> pa.Table:
        return self.spool.small_columns.filter(self.rows)

    def tables(self, columns: Sequence[str] = SCHEMA.names) -> Iterator[pa.Table]:
        return self.spool.read(self.rows, columns)

    def table(self) -> pa.Table:
        return pa.concat_tables([SCHEMA.empty_table(), *self.tables()])

    def sample(self, most: int) -> "Part":
        """At most so many of these reviews, and always the same ones."""
        sampled = np.zeros_like(self.rows)
        sampled[np.random.default_rng(0).permutation(np.flatnonzero(self.rows))[:most]] = True
        return replace(self, rows=sampled)
