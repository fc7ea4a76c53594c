"""Writes rows in the format that a file's extension names."""

import codecs
import csv
import gzip
import io
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..atomic import replacing
from ..errors import InputError
from .base import ArrowRows, Rows, Table, cell_text, to_json
from .formats.sheet_replacing import has_several_sheets, write_sheet_into
from .formats.sheet_writing import write_workbook
from .header import heading

_FORMULA = r"^(?:[\t\r]|[\s\pZ\x0b\x1c-\x1f\x85]*[=+\-@])"
_SIGNED_NUMBER = r"^[+-](?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?%?$"


def write_table(table: Table, path: Path, csv_delimiter: str = ",") -> None:
    """Write all of the table or nothing. `path` may be the file that the table reads."""
    write = writer_for(path)
    if write is _write_csv_file:
        write = partial(_write_csv_file, delimiter=csv_delimiter)
    with replacing(path) as temporary, temporary.open("wb") as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile(path.stem, "wb", 6, file) as compressed:
                write(table, compressed)  # type: ignore[arg-type]
        elif write is write_workbook and has_several_sheets(path):
            write_sheet_into(path, table, file)
        else:
            write(table, file)


def writer_for(path: Path) -> Callable[[Table, IO[bytes]], None]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _WRITERS:
        raise InputError(f"{path}: the output's extension must be one of {', '.join(_WRITERS)}.")
    return _WRITERS[suffix]


def write_csv(table: Table, file: IO[bytes], delimiter: str = ",") -> None:
    for number, rows in enumerate(table.batches()):
        writer = csv.writer(text := io.StringIO(), delimiter=delimiter)
        if not number:  # the header waits for the first batch, which may fail
            writer.writerow(_as_text(pa.array(map(heading, table.columns), pa.string())))
        writer.writerows(zip(*(_as_text(_csv_column(rows, name)) for name in table.columns), strict=True))
        file.write(text.getvalue().encode())


def _write_csv_file(table: Table, file: IO[bytes], delimiter: str = ",") -> None:
    if table.origin.is_for_spreadsheets:
        file.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
    write_csv(table, file, delimiter)


def _csv_column(rows: Rows, name: str) -> pa.Array:
    if isinstance(rows, ArrowRows) and (
        rows.data[name].type == pa.string() or pa.types.is_integer(rows.data[name].type)
    ):
        return rows.text(name)
    texts = (
        str(cell) if isinstance(cell, float) and math.isfinite(cell) else cell_text(cell) for cell in rows.values(name)
    )
    return pa.array(texts, pa.string())


def _as_text(cells: pa.Array) -> list[str | None]:
    """An apostrophe stops a spreadsheet from running a review as a formula."""
    is_formula = pc.match_substring_regex(cells, _FORMULA)
    if pc.any(is_formula).as_py():
        is_formula = pc.and_not(is_formula, pc.match_substring_regex(cells, _SIGNED_NUMBER))
        cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    return cells.to_pylist()


def _write_json_lines(table: Table, file: IO[bytes]) -> None:
    for rows in table.batches():
        file.write(b"".join(to_json(record) + b"\n" for record in rows.records()))


def _write_json(table: Table, file: IO[bytes]) -> None:
    file.write(b"[")
    separator = b"\n"
    for rows in table.batches():
        for record in rows.records():
            file.write(separator + to_json(record))
            separator = b",\n"
    file.write(b"\n]\n")


def _write_parquet(table: Table, file: IO[bytes]) -> None:
    with pq.ParquetWriter(file, table.schema) as writer:
        for rows in table.batches():
            writer.write_batch(_as_arrow(rows, table.schema))


def _as_arrow(rows: Rows, schema: pa.Schema) -> pa.RecordBatch:
    if isinstance(rows, ArrowRows):
        return rows.data
    columns = [rows.text(f.name) if f.type == pa.string() else pa.array(rows.values(f.name), f.type) for f in schema]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


_WRITERS: dict[str, Callable[[Table, IO[bytes]], None]] = {
    ".csv": _write_csv_file,
    ".tsv": lambda table, file: _write_csv_file(table, file, "\t"),
    ".json": _write_json,
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": write_workbook,
}
