"""Tables whose rows are dictionaries: JSON, JSON Lines, Python literals and lists in memory."""

import ast
import datetime
import json
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, filterfalse
from typing import Any

import orjson
import pyarrow as pa

from ..errors import InputError
from ..limits import NESTING, ROW_CHARACTERS, located, too_deep
from .base import Record, RecordRows, Rows, Table, chunks
from .files import TextFile, check_whole_size

_TYPES: list[tuple[set[type], pa.DataType]] = [
    ({str}, pa.string()),
    ({bool}, pa.bool_()),
    ({int}, pa.int64()),
    ({int, float}, pa.float64()),
    ({datetime.date}, pa.date32()),
    ({datetime.datetime}, pa.timestamp("us")),
]


class RecordTable(Table):
    """A key may first appear in the last row, so the columns and types take a pass to learn."""

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(map(_keys, self.batches()))))

    @cached_property
    def first_columns(self) -> list[str]:
        return _keys(self.head)

    @cached_property
    def schema(self) -> pa.Schema:
        """A column that is nested or of mixed types is text."""
        kinds: dict[str, set[type]] = defaultdict(set)
        for rows in self.batches():
            for column in self.columns:
                kinds[column] |= {_kind(value) for value in rows.values(column) if value is not None}
        return pa.schema(
            (column, next((arrow for python, arrow in _TYPES if kinds[column] <= python), pa.string()))
            for column in self.columns
        )


class ListTable(RecordTable):
    def __init__(self, name: str, records: Sequence[Any], unit: str, numbers: Sequence[int] | None = None) -> None:
        self.name, self.unit, self._records = name, unit, records
        self._numbers = numbers or range(1, len(records) + 1)

    def batches(self) -> Iterator[Rows]:
        for numbers, records in zip(chunks(self._numbers), chunks(self._records), strict=True):
            yield _checked(RecordRows(numbers, records))


class JsonLinesTable(RecordTable):
    unit = "line"

    def __init__(self, file: TextFile) -> None:
        self.name, self._file = str(file.path), file

    def batches(self) -> Iterator[Rows]:
        first = 1
        for lines in chunks(self._file.lines(), characters=len):
            yield _checked(self._parse_together(lines, first) or self._parse_each(lines, first))
            first += len(lines)

    def _parse_together(self, lines: list[str], first: int) -> RecordRows | None:
        """The usual batch: every line is JSON, and none has enough brackets to be nested too deeply."""
        # Searching is far quicker than counting, and clears most lines.
        nested = (line for line in lines if line.rfind("{") > 0 or line.find("[") != line.rfind("["))
        if not any(map(_may_be_too_deep, nested)):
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
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            return self._parse_slowly(line, error, rows)
        return _encodable(record) if _may_be_too_deep(line) else record

    def _parse_slowly(self, line: str, error: orjson.JSONDecodeError, rows: RecordRows) -> Any:
        at = len(rows.data)
        line, fault = self._file.mend(line)
        if fault:
            rows.faults[at] = fault
        with suppress(json.JSONDecodeError):
            return parse_literal(line)
        if not line.endswith(("\n", "\r")):
            raise InputError(f"{self.place(rows.numbers[at])}: the file ends inside a record; it looks truncated.")
        rows.faults[at] = f"not valid JSON ({error.msg})"
        rows.unreadable.add(at)
        return {}


def open_json(file: TextFile) -> Table:
    """JSON Lines, one array of records, or one object that wraps such an array."""
    lines = (line for line in file.lines(split_long=True) if not line.isspace())
    first, second = next(lines).strip(), next(lines, "").lstrip()
    if (
        first.startswith("{")
        and second
        and (first.endswith("}") or (second.startswith("{") and not first.endswith("[")))
    ):
        return JsonLinesTable(file)
    check_whole_size(file.path)
    text = "".join(file.lines(split_long=True))
    mended, fault = file.mend(text)
    if fault:
        line = 1 + text.count("\n", 0, next(at for at, char in enumerate(text) if char != mended[at]))
        raise InputError(f"{file.path}, line {line}: {fault}.")
    try:
        with located(str(file.path)):
            document = parse_literal(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{file.path}, line {error.lineno}: truncated or invalid JSON ({error.msg}).") from error
    return ListTable(str(file.path), document if isinstance(document, list) else _unwrap(document), "record")


def parse_literal(text: str) -> Any:
    """JSON, with the NaN that Python writes, or else a Python literal. Nothing is executed."""
    return _encodable(_literal(text))


def _literal(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=lambda _: None, strict=False)
    except RecursionError as error:
        raise too_deep() from error
    except ValueError as error:
        # Python's parser takes a hundred times the memory of its text, so only a row may reach it.
        not_a_literal = suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError)
        with not_a_literal, warnings.catch_warnings(action="ignore"):  # the corpora have escapes such as "\/"
            if len(text) <= ROW_CHARACTERS:
                return ast.literal_eval(text.strip())
        raise error if isinstance(error, json.JSONDecodeError) else json.JSONDecodeError(str(error), text, 0) from None


def _encodable(value: Any, depth: int = 0) -> Any:
    """Escapes can spell half of an emoji, which no file can hold. It becomes U+FFFD."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if not isinstance(value, dict | list | tuple):
        return str(value) if isinstance(value, int) and abs(value) >= 2**63 else value
    if depth >= NESTING:
        raise too_deep()
    if isinstance(value, dict):
        return {_encodable(str(key)): _encodable(item, depth + 1) for key, item in value.items()}
    return [_encodable(item, depth + 1) for item in value]


def _may_be_too_deep(line: str) -> bool:
    return line.count("[") + line.count("{") > NESTING


def _unwrap(document: Record) -> list[Any]:
    """An API's answer holds its records under one key, such as "reviews". Any other object is one record."""
    for key in ("reviews", "products", "data", "items", "results", "records", "rows", "response"):
        if isinstance(inner := document.get(key), list):
            return inner
        if isinstance(inner, dict):
            return _unwrap(inner)
    return [document]


def _checked(rows: RecordRows) -> RecordRows:
    if set(map(type, rows.data)) - {dict}:
        for at, record in enumerate(rows.data):
            if not isinstance(record, dict):
                rows.data[at], rows.faults[at] = {}, f"expected an object with named fields, not {record!r:.40}"
                rows.unreadable.add(at)
    return rows


def _keys(rows: Rows) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(dict.fromkeys(map(tuple, rows.records())))))


def _kind(value: Any) -> type:
    return object if type(value) is int and abs(value) > 2**53 else type(value)  # too long for a float
