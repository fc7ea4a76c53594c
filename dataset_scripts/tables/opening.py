"""Chooses a reader by what a file holds, whatever its extension says."""

import codecs
import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import filetype

from ..errors import InputError
from ..notices import notify
from ..options import ReadOptions
from .arrow import PARQUET_MAGIC, open_parquet
from .base import HeaderScore, Origin, Table
from .files import OTHER_ENCODING, File, TextFile, detect_encoding
from .finding import files_at
from .formats.delimited import DelimitedTable
from .formats.documents import Locate
from .formats.json_text import open_json
from .formats.workbook import open_workbook
from .formats.xml_text import open_xml
from .memory import open_in_memory

_START_BYTES = 8192
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WEB_PAGE = re.compile(r"(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|error|meta|title|table)\b", re.IGNORECASE)
_XML = re.compile(r"<[?!]|<[\w:.-]+(?:\s[^<>]*)?>\s*<")
_JSON = re.compile(r"""\{|\[\s*[{\[\]"']""")
_CONTROL_CHARACTER = re.compile(r"[^\r\n]*[\x00-\x08\x0e-\x1f]")
_FORMATS = "CSV, TSV, JSON, JSON Lines, XML, Parquet or a workbook"


@dataclass(frozen=True)
class Sought:
    """How to tell the records that are wanted from whatever else is there."""

    header_score: HeaderScore
    locate: Locate = lambda name, documents: None
    text_key: Callable[[Sequence[str]], str] = lambda keys: "text"  # which of a dictionary's keys a bare text has


def open_table(source: Any, sought: Sought, options: ReadOptions) -> Table:
    """Open one file, or a table in memory."""
    if isinstance(source, str | PathLike):
        source, *others = files_at(Path(source))
        if others:
            raise InputError(f"{source.name}: one of {1 + len(others):,} files, where only one can be read.")
    return _open_file(source, sought, options) if isinstance(source, File) else open_in_memory(source, sought.text_key)


def _open_file(file: File, sought: Sought, options: ReadOptions) -> Table:
    start = file.start(_START_BYTES)
    if start.startswith(PARQUET_MAGIC):
        return open_parquet(file)
    if start.startswith(_WORKBOOK_MAGIC):
        return open_workbook(file, sought.header_score, options)
    # Some signatures are so short that a header could start with one.
    if (kind := filetype.guess(start)) and (b"\0" in start or kind.extension in ("pdf", "rtf")) and start[1:2] != b"\0":
        if kind.extension == "tar":
            raise InputError(f"{file.name}: a tar archive. Extract it with `tar -xf`, then name the files in it.")
        raise InputError(f"{file.name}: a {kind.extension.upper()} file, not {_FORMATS}.")

    text_file = TextFile(file, options.encoding or detect_encoding(file))
    try:
        text = codecs.decode(start, text_file.encoding, "replace").lstrip("\ufeff").lstrip()
    except (LookupError, ValueError) as error:
        raise InputError(f"--encoding {text_file.encoding}: no such encoding.") from error
    if not text:
        raise InputError(f"{file.name}: the file is empty.")
    if _CONTROL_CHARACTER.match(text):
        raise InputError(f"{file.name}: a binary file, not {_FORMATS}.")
    if _WEB_PAGE.match(text):
        raise InputError(
            f"{file.name}, line 1: an HTML or XML page, not data. A download may have saved an error page."
        )
    if not options.encoding and not text_file.encoding.lower().startswith("utf"):
        notify(file.name, f"read as {text_file.encoding}.", OTHER_ENCODING, logging.INFO)
    if _XML.match(text):
        table = open_xml(text_file, sought.locate)
    elif _JSON.match(text):
        table = open_json(text_file, sought.locate)
    else:
        table = DelimitedTable(text_file, sought.header_score, options)
    delimiter = table.delimiter if isinstance(table, DelimitedTable) else None
    table.origin = Origin(text_file.encoding, is_for_spreadsheets=text_file.has_byte_order_mark, delimiter=delimiter)
    return table
