"""CSV, TSV and their kin. Every cell stays text."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, islice

import pyarrow as pa

from ...errors import InputError
from ...limits import COLUMNS, ROW_CHARACTERS
from ...options import ReadOptions
from ..base import ArrowRows, HeaderScore, Rows, Table, chunks
from ..files import TextFile
from ..header import ROWS_SEARCHED, Header, find_header

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_QUOTING_SAMPLE_LINES = 5_000
_REGULAR_SHARE = 0.7  # of rows as wide as the header
csv.field_size_limit(max(csv.field_size_limit(), ROW_CHARACTERS))


class DelimitedTable(Table):
    def __init__(self, file: TextFile, score: HeaderScore, options: ReadOptions) -> None:
        self.name, self._file = file.name, file
        lines = next(chunks(file.lines(), 10 * ROWS_SEARCHED, len))
        trials = {delimiter: self._try(lines, delimiter, score, options) for delimiter in _DELIMITERS}
        self.delimiter = max(trials, key=lambda delimiter: trials[delimiter][0])
        _, header = trials[self.delimiter]
        if len(header.names) > COLUMNS:
            raise InputError(f"{self.place(header.rows_before_data or 1)}: over the limit of {COLUMNS:,} columns.")
        self._rows_before_data = header.rows_before_data
        self._columns = [file.mend(name)[0] for name in header.names]
        if len(self._columns) == 1:
            self.delimiter = _NO_DELIMITER  # a typed list of reviews has bare commas
        self._spaced = len(self._columns) > 1 and all(name.startswith(" ") for name in self._columns[1:])  # "a, b"
        self._quoted = self.delimiter in ",;" or self._uses_quotes()
        header.announce(self.name)

    def _try(
        self, lines: list[str], delimiter: str, score: HeaderScore, options: ReadOptions
    ) -> tuple[tuple[int, ...], Header]:
        """How well a delimiter fits, and the header that it gives."""
        rows: list[list[str]] = []
        with suppress(csv.Error):  # the reader proper reports it, with its row
            rows += (row[: COLUMNS + 1] for row in islice(csv.reader(lines, delimiter=delimiter), ROWS_SEARCHED))
        header = find_header(rows or [[]], score, options)
        width, above = len(header.names), header.rows_before_data
        known = score(header.names) if header.is_in_file else 0
        data = [row for row in rows[above:] if any(row)]
        is_regular = sum(len(row) == width for row in data) >= _REGULAR_SHARE * len(data)
        is_table = width > 1 and is_regular and (len(data) >= above or above == 1)
        # A list of reviews is one column, whatever commas some of them have.
        is_plausible = is_table or width == 1 or (header.is_in_file and above == 1)
        return (known, is_plausible, is_table, header.is_in_file, -above, width), header

    @property
    def columns(self) -> list[str]:
        return self._columns

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(name, pa.string()) for name in self._columns])

    def batches(self) -> Iterator[Rows]:
        return map(self._batch, chunks(self._rows(), characters=lambda row: sum(map(len, row[1]))))

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        last_line = ""

        def lines() -> Iterator[str]:
            nonlocal last_line
            for line in self._file.lines():
                yield (last_line := line)

        source = lines()
        for _ in islice(csv.reader(source, delimiter=self.delimiter), self._rows_before_data):
            pass  # titles are not held to the rules of CSV
        number, width = self._rows_before_data, len(self._columns)
        try:
            reader = csv.reader(
                source,
                delimiter=self.delimiter,
                quotechar='"' if self._quoted else None,
                skipinitialspace=self._spaced,
                strict=True,
            )
            for number, cells in enumerate(reader, self._rows_before_data + 1):
                if not any(map(str.strip, cells)):
                    continue
                if len(cells) < width and not last_line.endswith(("\n", "\r")):
                    raise InputError(
                        f"{self.place(number)}: the file ends after {len(cells)} of {width} cells; it looks truncated."
                    )
                yield number, cells
        except csv.Error as error:
            cause = (
                "the file ends inside a quoted cell; it is truncated, or a quote is never closed"
                if "end of data" in str(error)
                else f"a cell is over the limit of {ROW_CHARACTERS:,} characters, or its quote is never closed"
                if "field limit" in str(error)
                else f"a cell's quotes are unbalanced ({error})"
            )
            raise InputError(f"{self.place(number + 1)}: {cause}.") from error

    def _batch(self, numbered: list[tuple[int, list[str]]]) -> Rows:
        width = len(self._columns)
        rows = [cells for _, cells in numbered]
        faults: dict[int, InputError] = {}
        for at, cells in enumerate(rows):
            if len(cells) != width:
                surplus = cells[width:] if any(map(str.strip, cells[width:])) else []
                if surplus or len(cells) < width:
                    faults[at] = InputError(f"a ragged row: {len(cells)} cells where the header has {width}")
                padded = cells + [""] * width
                rows[at] = [*padded[: width - 1], self.delimiter.join([padded[width - 1], *surplus])]
        unreadable = set(faults)
        columns = [self._column(cells, faults) for cells in (zip(*rows, strict=True) if rows else [()] * width)]
        data = pa.RecordBatch.from_arrays(columns, self._columns)
        return ArrowRows([number for number, _ in numbered], data, faults=faults, unreadable=unreadable)

    def _column(self, cells: tuple[str, ...], faults: dict[int, InputError]) -> pa.Array:
        with suppress(UnicodeEncodeError):
            return pa.array(cells, pa.string())
        mended = [self._file.mend(cell) for cell in cells]
        faults.update({at: fault for at, (_, fault) in enumerate(mended) if fault})
        return pa.array([text for text, _ in mended], pa.string())

    def _uses_quotes(self) -> bool:
        """Whether quotes wrap cells. In Amazon's own TSV, and many others, they are just text."""
        lines = dropwhile(
            lambda line: '"' not in line, islice(self._file.lines(), max(self._rows_before_data - 1, 0), None)
        )
        sample = next(chunks(lines, _QUOTING_SAMPLE_LINES, len))
        quotes = sum(line.count('"') for line in sample)
        for line in islice(lines, _QUOTING_SAMPLE_LINES):  # do not stop inside a cell
            if quotes % 2 == 0:
                break
            sample.append(line)
            quotes += line.count('"')
        mark, tabs = re.escape(self.delimiter), len(self._columns) - 1
        lines_are_rows = tabs and all(line.count(self.delimiter) == tabs for line in sample if line.strip())
        inside = rf'[^"{mark}\r\n]' if lines_are_rows else '[^"]'
        quoted_cell = rf'(?<![^{mark}\r\n])"(?:{inside}++|"")*+"(?![^{mark}\r\n])'
        return '"' not in re.sub(quoted_cell, "", "".join(sample))
