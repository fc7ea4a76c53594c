"""Writes a table into a workbook that has other sheets.

Their parts are copied byte for byte. A library that loads and saves the workbook would lose their formulas'
values, and their shapes.
"""

import io
import posixpath
import re
import shutil
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from xml.dom.minidom import Document, Element
from xml.parsers.expat import ExpatError

from defusedxml import minidom
from python_calamine import CalamineError, CalamineWorkbook

from ...errors import InputError
from ..base import Table
from .sheet_writing import write_workbook

NEW_SHEET = "Scored reviews"
_WORKBOOK, _RELATIONS, _TYPES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"
_STYLES, _CALCULATION_ORDER, _ONLY_SHEET = "xl/styles.xml", "xl/calcChain.xml", "xl/worksheets/sheet1.xml"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_BUILT_IN_FORMATS = {"yyyy-mm-dd": "14", "yyyy-mm-dd hh:mm:ss": "22"}
_STYLED_CELL = re.compile(rb'(<c r="[A-Z]+\d+" s=")(\d+)')
_BLOCK = 1 << 20


def has_several_sheets(path: Path) -> bool:
    with suppress(CalamineError, OSError), CalamineWorkbook.from_path(path) as book:
        return len(book.sheet_names) > 1
    return False


def write_sheet_into(existing: Path, table: Table, file: IO[bytes]) -> None:
    """A copy of `existing` in which the table takes the place of the sheet that it was read from, or a new one."""
    source = table.origin.workbook
    replaced = table.origin.sheet if source and source.samefile(existing) else NEW_SHEET
    with tempfile.TemporaryFile() as alone:
        write_workbook(table, alone)
        try:
            with zipfile.ZipFile(existing) as old, zipfile.ZipFile(alone) as new:
                _combine(old, new, replaced, file)
        except (zipfile.BadZipFile, KeyError, IndexError, ExpatError) as error:
            raise InputError(f"{existing}: its other sheets cannot be kept ({error}). Write to a new file.") from error


def _combine(old: zipfile.ZipFile, new: zipfile.ZipFile, replaced: str | None, file: IO[bytes]) -> None:
    edited = {name: minidom.parseString(old.read(name)) for name in (_WORKBOOK, _RELATIONS, _TYPES, _STYLES)}
    sheets = {sheet.getAttribute("name"): sheet for sheet in _all(edited[_WORKBOOK], "sheet")}
    sheet = sheets.get(replaced)
    part = _part_of(sheet, edited[_RELATIONS]) if sheet else _add_sheet(edited, old.namelist())
    styles = _add_date_styles(edited[_STYLES], minidom.parseString(new.read(_STYLES)))
    for entry in (*_all(edited[_RELATIONS], "Relationship"), *_all(edited[_TYPES], "Override")):
        if "calcChain" in entry.getAttribute("Target") + entry.getAttribute("PartName"):
            entry.parentNode.removeChild(entry)  # it may list formulas that are gone, and Excel makes it anew

    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as book:
        for name in (name for name in old.namelist() if name not in (part, _CALCULATION_ORDER)):
            is_huge = old.getinfo(name).file_size > zipfile.ZIP64_LIMIT // 2
            source = io.BytesIO(edited[name].toxml("utf-8")) if name in edited else old.open(name)
            with source, book.open(name, "w", force_zip64=is_huge) as copy:
                shutil.copyfileobj(source, copy)
        is_huge = new.getinfo(_ONLY_SHEET).file_size > zipfile.ZIP64_LIMIT // 2
        with new.open(_ONLY_SHEET) as source, book.open(part, "w", force_zip64=is_huge) as copy:
            rest = b""
            while block := source.read(_BLOCK):
                whole, end, rest = (rest + block).rpartition(b">")
                whole = whole.replace(b'<sheetView tabSelected="1"', b"<sheetView")  # or two sheets would be grouped
                copy.write(_STYLED_CELL.sub(lambda cell: cell[1] + styles[int(cell[2])], whole) + end)


def _part_of(sheet: Element, relations: Document) -> str:
    targets = {each.getAttribute("Id"): each.getAttribute("Target") for each in _all(relations, "Relationship")}
    return posixpath.normpath(posixpath.join("/xl", targets[sheet.getAttributeNS(_RELATION, "id")])).lstrip("/")


def _add_sheet(edited: dict[str, Document], parts: list[str]) -> str:
    number = 1 + max(int(sheet.getAttribute("sheetId")) for sheet in _all(edited[_WORKBOOK], "sheet"))
    while (part := f"xl/worksheets/sheet{number}.xml") in parts:
        number += 1
    relation = f"r2hp{number}"
    sheet = {"name": NEW_SHEET, "sheetId": str(number), "xmlns:rel": _RELATION, "rel:id": relation}
    _append(edited[_WORKBOOK], "sheet", sheet)
    _append(
        edited[_RELATIONS], "Relationship", {"Id": relation, "Type": f"{_RELATION}/worksheet", "Target": f"/{part}"}
    )
    _append(edited[_TYPES], "Override", {"PartName": f"/{part}", "ContentType": _SHEET_TYPE})
    return part


def _add_date_styles(styles: Document, new_styles: Document) -> list[bytes]:
    """For each style of the new sheet, its number in the old workbook."""
    codes = {each.getAttribute("numFmtId"): each.getAttribute("formatCode") for each in _all(new_styles, "numFmt")}
    cell_styles, numbers = _all(styles, "cellXfs")[0], [b"0"]
    for style in _all(_all(new_styles, "cellXfs")[0], "xf")[1:]:
        numbers.append(b"%d" % len(_all(cell_styles, "xf")))
        number_format = _BUILT_IN_FORMATS[codes[style.getAttribute("numFmtId")]]
        plain = dict.fromkeys(("fontId", "fillId", "borderId"), "0")
        _append(cell_styles, "xf", plain | {"numFmtId": number_format, "applyNumberFormat": "1"})
    cell_styles.setAttribute("count", str(len(_all(cell_styles, "xf"))))
    return numbers


def _all(parent: Any, name: str) -> list[Any]:
    return list(parent.getElementsByTagNameNS("*", name))


def _append(parent: Any, name: str, attributes: dict[str, str]) -> None:
    last = _all(parent, name)[-1]
    element = last.ownerDocument.createElementNS(last.namespaceURI, last.tagName)
    for key, value in attributes.items():
        element.setAttribute(key, value)
    last.parentNode.appendChild(element)
