"""Excel and OpenDocument workbooks."""

import io
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from ...errors import InputError, Remedy
from ...notices import notify
from ...options import ReadOptions
from ..base import HeaderScore, Origin, Table, cell_text
from ..files import File
from ..header import ROWS_SEARCHED, Header, find_header
from ..records import ListTable
from .expansion import check_expansion

_Cells = list[list[Any]]


def open_workbook(file: File, score: HeaderScore, options: ReadOptions) -> Table:
    """The named sheet, or else the one sheet whose header is best known."""
    data = file.read_whole()
    check_expansion(file.name, data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [options.sheet] if options.sheet in book.sheet_names else book.sheet_names
        sheets = {name: cells for name in names if (cells := _cells(book, name))}
    except CalamineError as error:
        raise InputError(
            f"{file.name}: not a readable workbook or zip archive ({error}). It may be truncated."
        ) from error
    if not sheets:
        raise InputError(f"{file.name}: the workbook is empty.")
    headers = {name: _header(cells, score, options) for name, cells in sheets.items()}
    scores = {name: score(header.names) for name, header in headers.items()}
    best, *level = (name for name in sheets if scores[name] == max(scores.values()))
    remedy = Remedy("sheet", f"Pass --sheet with one of: {', '.join(sheets)}.", choices=tuple(sheets))
    if level or (options.sheet and options.sheet != best and len(sheets) > 1):
        raise InputError(f"{file.name}: which sheet is it?", remedy)
    if len(sheets) > 1:
        notify(file.name, f"reading only the sheet {best!r}.", remedy)
    table = _table(file.name, sheets[best], headers[best])
    table.origin = Origin(workbook=file.path, sheet=best, sheets=tuple(book.sheet_names), is_for_spreadsheets=True)
    return table


def _cells(book: CalamineWorkbook, name: str) -> _Cells:
    """A cell that is merged over several rows counts for each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    cells = sheet.to_python(skip_empty_area=False)
    filled_to: dict[int, int] = {}  # overlapping ranges are invalid, and must not cost time
    for (top, left), (bottom, _) in sorted(sheet.merged_cell_ranges or ()):
        if filled_to.get(left, 0) <= top < len(cells) and left < len(cells[top]):
            filled_to[left] = bottom + 1
            for row in cells[top + 1 : bottom + 1]:
                if any(cell != "" for cell in row):
                    row[left] = cells[top][left]
    return cells


def _header(cells: _Cells, score: HeaderScore, options: ReadOptions) -> Header:
    return find_header([[cell_text(cell) or "" for cell in row] for row in cells[:ROWS_SEARCHED]], score, options)


def _table(name: str, cells: _Cells, header: Header) -> ListTable:
    header.announce(name)
    below = range(header.rows_before_data + 1, len(cells) + 1)
    numbers = [number for number in below if any(str(cell).strip() for cell in cells[number - 1])]
    table = ListTable(
        name,
        lambda: (dict(zip(header.names, map(_typed, cells[number - 1]), strict=True)) for number in numbers),
        "row",
        numbers,
    )
    table.columns = table.first_columns = header.names
    return table


def _typed(cell: Any) -> Any:
    """Workbooks hold every number as a float, ids included, and an empty cell as ""."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return int(cell)
    return None if cell == "" else cell
