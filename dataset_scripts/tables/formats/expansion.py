"""Measures what a workbook would expand to, before it is loaded."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

from ...errors import InputError
from ...limits import UNPACKED_BYTES, WORKBOOK_CELLS

_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d{1,7})["']""")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^<>]{0,99}>\s*<(?:\w+:)?v>(\d{1,9})<""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_BLOCK = 1 << 24


def check_expansion(source: str, data: bytes) -> None:
    # The reader proper reports a damaged archive. The old binary format is not one, and cannot expand.
    with suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError), zipfile.ZipFile(io.BytesIO(data)) as book:
        size = sum(member.file_size for member in book.infolist())
        _refuse_over(source, size, UNPACKED_BYTES, "bytes")
        texts = [name for name in book.namelist() if name.lower().endswith("sharedstrings.xml")]
        lengths = [len(text) for name in texts for text in _SHARED_TEXT.split(book.read(name))[1:]]
        cells = 0
        for name in (name for name in book.namelist() if "worksheets/" in name.lower()):
            columns = rows = 0
            for block in _blocks(book, name):
                if references := _CELL.findall(block):
                    letters, numbers = map(set, zip(*references, strict=True))
                    columns, rows = max(columns, *map(_column_number, letters)), max(rows, *map(int, numbers))
                size += sum(lengths[at] for at in map(int, _SHARED_CELL.findall(block)) if at < len(lengths))
                _refuse_over(source, size, UNPACKED_BYTES, "bytes")
                _refuse_over(source, cells + columns * rows, WORKBOOK_CELLS, "cells, counting the empty ones")
            cells += columns * rows


def _blocks(book: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with book.open(name) as file:
        tail = b""
        while block := file.read(_BLOCK):
            yield tail + block
            tail = block[-200:]  # so that no reference is lost between blocks


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _refuse_over(source: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"{source}: the workbook expands to over {limit:,} {unit}. Save its reviews as CSV.")
