"""Reads a batch of rows, in a known layout, into the review table's columns."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells.dates import parse_date, without_times
from .cells.parsing import parse_column, parse_split
from .cells.ratings import parse_rating
from .cells.votes import VoteCell, parse_count, parse_votes
from .corpora.yelp import YELP
from .errors import InputError
from .limits import REVIEW_CHARACTERS
from .markup import plain_text
from .options import ReadOptions
from .recognition.layout import Layout
from .recognition.product import NO_PARENT
from .schema import SCHEMA
from .switches import cells_that, is_withheld
from .tables.base import Rows, Table

_NO_ID = ("", "-", "n/a", "#n/a", "nan", "none", "null", "\\n", "<na>", "undefined")


@dataclass(frozen=True)
class Converter:
    """Bad cells come out null, and are added to the rows' faults."""

    table: Table
    layout: Layout
    options: ReadOptions
    is_prepared: bool
    day_first: Callable[[], bool | None]

    def columns(self, rows: Rows) -> dict[str, pa.Array]:
        """All but the product's id and metadata."""
        helpful, unhelpful, other = self._votes(rows)
        # The published corpora have no unrated reviews, so there a 0 is damage.
        rating = partial(parse_rating, scale=self.options.rating_scale, may_be_unrated=self.layout.edition is None)
        return {
            "review_id": self._review_ids(rows),
            "category": _null_if_empty(self._cells(rows, "category")),
            "title": self._prose(rows, "title"),
            "text": self._prose(rows, "text"),
            "rating": self._parse(rows, "rating", rating),
            "date": self.dates(rows),
            "helpful_votes": helpful,
            "unhelpful_votes": unhelpful,
            "other_votes": other,
            "split": self._parse(rows, "split", parse_split),
            "corpus": self._corpus(rows, other),
        }

    def product_ids(self, rows: Rows) -> pa.Array:
        ids = pa.nulls(len(rows), pa.string())
        for column in self.layout.roles.get("product_id", ()):
            cells = pc.utf8_trim_whitespace(rows.text(column))
            nothing = pa.array(_NO_ID + NO_PARENT if column in self.layout.parents else _NO_ID)
            if not self.is_prepared:
                cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), nothing), None, cells)
            ids = pc.coalesce(ids, cells)
            if not ids.null_count:
                break
        return ids.fill_null("")

    def dates(self, rows: Rows) -> pa.Array:
        days = without_times(self._cells(rows, "date"))
        with suppress(pa.ArrowInvalid):  # nearly always, every cell is now an ISO date
            return days.cast(pa.date32())
        return self._parse(rows, "date", partial(parse_date, day_first=self.day_first))

    def withheld(self, rows: Rows) -> pa.Array:
        withheld = np.zeros(len(rows), bool)
        for column, yes_withholds in self.layout.withheld.items():
            withheld |= cells_that(rows.text(column), partial(is_withheld, yes_withholds=yes_withholds))
        return pa.array(withheld)

    def _cells(self, rows: Rows, role: str) -> pa.Array:
        return rows.text(self.layout.roles[role][0]) if role in self.layout.roles else pa.nulls(len(rows), pa.string())

    def _prose(self, rows: Rows, role: str) -> pa.Array:
        """Several columns are joined, as paragraphs."""
        texts, *others = [rows.text(name) for name in self.layout.roles.get(role, ())] or [self._cells(rows, role)]
        for other in (_null_if_empty(pc.utf8_trim_whitespace(part)) for part in others):
            texts = _null_if_empty(pc.utf8_trim_whitespace(texts))
            texts = pc.coalesce(pc.binary_join_element_wise(texts, other, "\n"), texts, other)
        texts = texts.fill_null("")
        if (pc.max(pc.binary_length(texts)).as_py() or 0) > REVIEW_CHARACTERS:
            for at in np.flatnonzero(pc.utf8_length(texts).to_numpy() > REVIEW_CHARACTERS).tolist():
                cause = f"the {role} is over the limit of {REVIEW_CHARACTERS:,} characters"
                raise InputError(f"{self.table.place(rows.numbers[at])}: {cause}.")
        return _plain(texts)

    def _distinct_values(self, rows: Rows, role: str, parse: Callable[[str], Any]) -> tuple[list[Any], np.ndarray]:
        if role not in self.layout.roles:
            return [None], np.zeros(len(rows), np.int32)
        cells = self._cells(rows, role)
        if self.layout.roles[role][0] in self.layout.decimals:
            parse = partial(parse, has_decimals=True)  # type: ignore[call-arg]
        values, codes, errors = parse_column(without_times(cells) if role == "date" else cells, parse)
        for at, error in errors.items():
            rows.faults.setdefault(at, error)
        return values, codes

    def _parse(self, rows: Rows, role: str, parse: Callable[[str], Any]) -> pa.Array:
        values, codes = self._distinct_values(rows, role, parse)
        return pa.array(values, SCHEMA.field(role).type).take(codes)

    def _counts(self, rows: Rows, role: str) -> np.ndarray:
        """NaN where the table has no such column. An empty cell is no votes, except in a prepared table."""
        blank = 0 if role in self.layout.roles and not self.is_prepared and role != "other_votes" else np.nan
        values, codes = self._distinct_values(rows, role, parse_count)
        return np.array([blank if value is None else value for value in values], float)[codes]

    def _votes(self, rows: Rows) -> list[pa.Array]:
        blank = VoteCell(0 if "helpful_votes" in self.layout.roles and not self.is_prepared else np.nan)
        values, codes = self._distinct_values(rows, "helpful_votes", parse_votes)
        helpful, total, other = np.array([value or blank for value in values], float).reshape(-1, 3)[codes].T
        total = np.fmax(total, self._counts(rows, "total_votes"))
        for at in np.flatnonzero(helpful > total):
            cause = f"more helpful votes ({helpful[at]:.0f}) than votes ({total[at]:.0f})"
            rows.faults.setdefault(int(at), InputError(cause))
        unhelpful = np.fmax(np.maximum(total - helpful, 0), self._counts(rows, "unhelpful_votes"))
        funny_and_cool = self._counts(rows, "funny_votes") + self._counts(rows, "cool_votes")
        other = np.fmax.reduce([other, funny_and_cool, self._counts(rows, "other_votes")])
        return [pa.array(counts, from_pandas=True).cast(pa.int32()) for counts in (helpful, unhelpful, other)]

    def _review_ids(self, rows: Rows) -> pa.Array:
        numbers = pa.array(rows.numbers, pa.int64()).cast(pa.string())
        made_up = pc.binary_join_element_wise(Path(self.table.name).name.split(".")[0], numbers, "-")
        return pc.coalesce(_null_if_empty(self._cells(rows, "review_id")), made_up)

    def _corpus(self, rows: Rows, other_votes: pa.Array) -> pa.Array:
        known = self.layout.edition.corpus if self.layout.edition else self.options.corpus
        named = pc.coalesce(_null_if_empty(self._cells(rows, "corpus")), pa.scalar(known, pa.string()))
        return pc.if_else(other_votes.is_valid(), YELP, named)  # no other source has them


def _plain(texts: pa.Array) -> pa.Array:
    """`plain_text` over a column. Only the few cells that may hold markup reach Python."""
    texts = pc.fill_null(texts, "")
    _, offsets, data = texts.buffers()  # the bytes are scanned in place
    ends = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    characters = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
    marks = np.flatnonzero((characters == ord("<")) | (characters == ord("&"))) + ends[0]
    if not (marked := np.diff(np.searchsorted(marks, ends)) > 0).any():
        return texts
    resolved = pa.array(map(plain_text, texts.filter(marked).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, marked, resolved)


def _null_if_empty(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(cells, ""), None, cells)
