"""Writes a table as a workbook of one sheet."""

import datetime
from typing import IO, Any

from ...atomic import ScratchFolder
from ...errors import InputError
from ..base import Table, cell_text
from ..header import heading

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS, _EXACT_IN_SHEET = 1_048_576, 16_384, 32_767, 10**15


def write_workbook(table: Table, file: IO[bytes]) -> None:
    import xlsxwriter  # slow to import

    if len(table.columns) > _SHEET_COLUMNS:
        raise InputError(f"{table.name}: a sheet holds {_SHEET_COLUMNS:,} columns. Write CSV or Parquet instead.")
    with ScratchFolder() as scratch:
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
