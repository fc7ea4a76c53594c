"""JSON, JSON Lines, and Python literals in the place of either."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import filterfalse
from typing import Any

import orjson

from ...errors import InputError
from ...flattening import NESTING, parse_literal, storable, too_deep
from ...limits import ROW_CHARACTERS, located
from ..base import BATCH_CHARACTERS, RecordRows, Rows, Table, chunks
from ..files import TextFile
from ..records import RecordTable, checked
from .documents import SURVEYED, TOO_LARGE, Locate, extracted, fits_in_memory, table_of

_LONG_INTEGER = re.compile(r"[:,\[] ?-?\d{19}")
_LINES_SEARCHED = 1_000
_BATCH_CHARACTERS = BATCH_CHARACTERS // 4  # parsed, small values can take thirty times their text
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def open_json(file: TextFile, locate: Locate) -> Table:
    lines = (line for line in file.lines(split_long=True) if not line.isspace())
    first, second = next(lines).strip(), next(lines, "").lstrip()
    runs_on = first.endswith(("[", ",")) or second.startswith((",", "]", "}"))
    if first.startswith("{") and second and not runs_on and (first.endswith("}") or second[0] == "{"):
        table = JsonLinesTable(file)
        extract = locate(file.name, table.head.records()[:SURVEYED])
        return extracted(file.name, table.documents, extract) if extract else table
    if not fits_in_memory(file.file, b",{["):
        if not first.startswith("["):
            raise InputError(f"{file.name}: {TOO_LARGE}.")
        return table_of(file.name, partial(_one_by_one, file), locate)
    try:
        with located(file.name):
            document = parse_literal("".join(file.pieces()))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and first.startswith("{"):  # one object after another, as `jq` prints them
            return table_of(file.name, partial(_one_by_one, file), locate)
        raise InputError(f"{file.name}, line {error.lineno}: truncated or invalid JSON ({error.msg}).") from error
    is_array_of_records = isinstance(document, list) and not (document and isinstance(document[0], list))
    return table_of(file.name, lambda: document if is_array_of_records else [document], locate)


class JsonLinesTable(RecordTable):
    unit = "line"

    def __init__(self, file: TextFile) -> None:
        self.name, self._file = file.name, file

    def batches(self) -> Iterator[Rows]:
        first = 1
        for lines in chunks(self._file.lines(), characters=len, room=_BATCH_CHARACTERS):
            yield checked(self._parse_together(lines, first) or self._parse_each(lines, first))
            first += len(lines)

    def documents(self) -> Iterator[Any]:
        """For lines that each hold many records, none of which may be lost."""
        for rows in self.batches():
            for at, fault in sorted(rows.faults.items()):
                raise InputError(f"{self.place(rows.numbers[at])}: {fault.cause}.", fault.remedy)
            yield from rows.records()

    @cached_property
    def _has_long_integers(self) -> bool:
        """orjson would round them. Such ids fill a column, so the first lines show them."""
        return any(map(_LONG_INTEGER.search, next(chunks(self._file.lines(), _LINES_SEARCHED, len))))

    def _parse_together(self, lines: list[str], first: int) -> RecordRows | None:
        """The usual batch: every line is JSON, and none has enough brackets to be nested too deeply."""
        # Searching is far quicker than counting, and clears most lines.
        nested = (line for line in lines if line.rfind("{") > 0 or line.find("[") != line.rfind("["))
        if not self._has_long_integers and not any(map(_may_be_too_deep, nested)):
            with suppress(orjson.JSONDecodeError):
                return RecordRows(range(first, first + len(lines)), list(map(orjson.loads, lines)))
        return None

    def _parse_each(self, lines: list[str], first: int) -> RecordRows:
        rows = RecordRows([number for number, line in enumerate(lines, first) if not line.isspace()], [])
        for number, line in zip(rows.numbers, filterfalse(str.isspace, lines), strict=True):
            with located(self.place(number)):
                rows.data.append(self._parse(line, rows))
        return rows

    def _parse(self, line: str, rows: RecordRows) -> Any:
        if not self._has_long_integers:
            with suppress(orjson.JSONDecodeError):
                record = orjson.loads(line)
                return storable(record) if _may_be_too_deep(line) else record
        at = len(rows.data)
        line, fault = self._file.mend(line)
        if fault:
            rows.faults[at] = fault
        try:
            return parse_literal(line)
        except json.JSONDecodeError as error:
            if not line.endswith(("\n", "\r")):
                cause = "the file ends inside a record; it looks truncated"
                raise InputError(f"{self.place(rows.numbers[at])}: {cause}.") from error
            rows.faults[at] = InputError(f"not valid JSON ({error.msg})")
        rows.unreadable.add(at)
        return {}


def _may_be_too_deep(line: str) -> bool:
    return line.count("[") + line.count("{") > NESTING


def _one_by_one(file: TextFile) -> Iterator[Any]:
    """The items of an array, or objects that follow one another, without holding them all."""
    decoder = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
    pieces = file.pieces()
    text = next(pieces).lstrip()
    at = is_array = int(text.startswith("["))
    number = 1
    while True:
        at = _BETWEEN_ITEMS.match(text, at).end()  # type: ignore[union-attr]
        try:
            with located(f"{file.name}, record {number}"):
                item, at = _decode(decoder, text, at)
        except json.JSONDecodeError as error:
            text, at = text[at:], 0
            if len(text) <= ROW_CHARACTERS and (piece := next(pieces, "")):
                text += piece
                continue
            if text.rstrip() == "]" * is_array:
                return
            cause = f"truncated or invalid JSON ({error.msg}), or over the limit of {ROW_CHARACTERS:,} characters"
            raise InputError(f"{file.name}, record {number}: {cause}.") from error
        yield item
        number += 1


def _decode(decoder: json.JSONDecoder, text: str, at: int) -> tuple[Any, int]:
    try:
        item, end = decoder.raw_decode(text, at)
    except RecursionError as error:
        raise too_deep() from error
    return storable(item), end
