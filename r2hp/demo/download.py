"""A ranked file in rank order, in the format that was uploaded."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from dataset_scripts import InputError
from dataset_scripts.tables.base import BATCH_ROWS, ArrowRows, RecordRows, Rows, Table
from dataset_scripts.tables.writing import write_table, writer_for

from ..scoring.scored_files import RankedFile

_PACKED = re.compile(r"\.(gz|bz2|xz|zst|zip)$", re.IGNORECASE)
_NEAREST_FORMATS = {".xls": ".xlsx", ".xlsm": ".xlsx", ".xlsb": ".xlsx", ".ods": ".xlsx", ".pq": ".parquet"}


def write_download(ranked: RankedFile, uploaded: Path, folder: Path) -> Path:
    """A format that r2hp only reads gives way to the nearest that it writes, or to CSV."""
    unpacked = Path(_PACKED.sub("", uploaded.name) or "reviews")
    suffix = _NEAREST_FORMATS.get(unpacked.suffix.lower(), unpacked.suffix) + ".gz" * (uploaded.suffix.lower() == ".gz")
    path = folder / f"{unpacked.stem}-ranked{suffix}"
    try:
        writer_for(path)
    except InputError:
        path = folder / f"{unpacked.stem}-ranked.csv"
    pages, ranks = ranked.ranking.pages, ranked.ranking.ranks
    table = _Reordered(ranked.table(), np.lexsort((ranks, pages, ranks == 0)))  # a row of totals goes last
    write_table(table, path, ";" if table.origin.delimiter == ";" else ",")  # much of Europe's Excel needs semicolons
    return path


class _Reordered(Table):
    """It holds the rows in memory, which the limit on uploads allows."""

    def __init__(self, source: Table, order: np.ndarray) -> None:
        self.name, self.unit, self.origin = source.name, source.unit, source.origin
        self._source, self._order = source, order

    @property
    def columns(self) -> list[str]:
        return self._source.columns

    @property
    def schema(self) -> pa.Schema:
        return self._source.schema

    def batches(self) -> Iterator[Rows]:
        batches = list(self._source.batches())
        starts = np.cumsum([0, *map(len, batches)])
        for at in range(0, len(self._order), BATCH_ROWS):
            wanted = self._order[at : at + BATCH_ROWS]
            ascending = np.sort(wanted)
            shares = np.split(ascending, np.searchsorted(ascending, starts[1:-1]))
            parts = [rows.take(share - start) for rows, share, start in zip(batches, shares, starts, strict=False)]
            yield _joined(parts).take(np.searchsorted(ascending, wanted))


def _joined(parts: list[Rows]) -> Rows:
    numbers = [number for rows in parts for number in rows.numbers]
    if arrow := [rows.data for rows in parts if isinstance(rows, ArrowRows)]:
        return ArrowRows(numbers, pa.concat_batches(arrow))
    return RecordRows(numbers, [record for rows in parts for record in rows.records()])
