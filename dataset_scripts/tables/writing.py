"""Writes rows in the format that a file's extension names."""

import csv
import datetime
import gzip
import io
import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..atomic import replacing
from ..errors import InputError
from .base import ArrowRows, Rows, Table, cell_text, to_json
from .header import heading

_FORMULA = r"^(?:[\t\r]|[\s\pZ\x0b\x1c-\x1f\x85]*[=+\-@])"
_SIGNED_NUMBER = r"^[+-](?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?%?$"
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS, _EXACT_IN_SHEET = 1_048_576, 16_384, 32_767, 10**15


def write_table(table: Table, path: Path) -> None:
    """Write all of the table or nothing. `path` may be the file that the table reads."""
    write = writer_for(path)
    with replacing(path) as temporary, temporary.open("wb") as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile(path.stem, "wb", 6, file) as compressed:
                write(table, compressed)  # type: ignore[arg-type]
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


def _write_workbook(table: Table, file: IO[bytes]) -> None:
    import xlsxwriter  # slow to import

    if len(table.columns) > _SHEET_COLUMNS:
        raise InputError(f"{table.name}: a sheet holds {_SHEET_COLUMNS:,} columns. Write CSV or Parquet instead.")
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch})
        _fill_sheet(book, table)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps


def _fill_sheet(book: Any, table: Table) -> None:
    sheet = book.add_worksheet()
    formats = {
        datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
        datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    }
    for column, name in enumerate(table.columns):
        sheet.write_string(0, column, heading(name))
    sheet.freeze_panes(1, 0)
    row = 0
    for rows in table.batches():
        for number, *cells in zip(rows.numbers, *map(rows.values, table.columns), strict=True):
            if (row := row + 1) >= _SHEET_ROWS:
                raise InputError(f"{table.name}: a sheet holds {_SHEET_ROWS:,} rows. Write CSV or Parquet instead.")
            for column, value in enumerate(cells):
                if isinstance(value, bool):
                    sheet.write_boolean(row, column, value)
                elif isinstance(value, int | float) and abs(value) < _EXACT_IN_SHEET:
                    sheet.write_number(row, column, value)
                elif type(value) in formats and value.year > 1900 and not getattr(value, "tzinfo", None):
                    sheet.write_datetime(row, column, value, formats[type(value)])
                elif len(text := cell_text(value) or "") > _CELL_CHARACTERS:
                    raise InputError(
                        f"{table.place(number)}: a workbook's cell holds {_CELL_CHARACTERS:,} characters, and "
                        f"{table.columns[column]!r} has {len(text):,}. Write CSV or Parquet instead."
                    )
                elif text:
                    _write_text(sheet, row, column, text)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would paste this in as XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


_WRITERS: dict[str, Callable[[Table, IO[bytes]], None]] = {
    ".csv": write_csv,
    ".tsv": lambda table, file: write_csv(table, file, "\t"),
    ".json": _write_json,
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
