"""Turns the rows of any table of reviews into the review table."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .amazon import AMAZON
from .cells import VoteCell, parse_column, parse_count, parse_rating, parse_split, parse_votes
from .columns import review_header_score
from .damage import Damage
from .dates import day_comes_first, parse_date, without_times
from .errors import InputError
from .joining import Catalogue
from .layout import Layout
from .markup import plain_text
from .options import ReadOptions
from .products import ProductFile, read_catalogue
from .schema import FORMAT_KEY, FORMAT_VERSION, SCHEMA
from .switches import cells_that, parse_withheld
from .tables.arrow import ArrowTable
from .tables.base import Rows
from .tables.opening import open_table
from .totals import totals_rows
from .wanted import TABLE_ROLES, WITHHELD, Dates, Wanted, extra_column
from .yelp import YELP

logger = logging.getLogger(__name__)


class ReviewFile:
    """One table of reviews. Only the `wanted` roles are read; the other columns come out null."""

    def __init__(self, source: Any, options: ReadOptions, wanted: Wanted | Collection[str] = TABLE_ROLES) -> None:
        self.wanted = wanted if isinstance(wanted, Wanted) else Wanted(wanted)
        self.table = open_table(source, partial(review_header_score, chosen=options.columns), options)
        self.options = options
        self.catalogue = Catalogue({})
        if isinstance(self.table, ArrowTable):
            version = (self.table.schema.metadata or {}).get(FORMAT_KEY, b"0")
            if int(version) > FORMAT_VERSION:
                raise InputError(f"{self.table.name}: prepared by a newer r2hp (format {int(version)}). Upgrade r2hp.")
        self.layout = Layout.of(self.table, self.wanted, options)
        if self.wanted.dates == Dates.LENIENT and (fault := self._first_bad_date()):
            logger.warning(f"{fault}. Until then, dates are left unused.")
            del self.layout.roles["date"]
        if not self.is_prepared:
            logger.info(f"{self.table.name}: {self.layout}")

    @property
    def is_prepared(self) -> bool:
        return isinstance(self.table, ArrowTable) and set(SCHEMA.names) - {"corpus"} <= set(self.table.columns)

    def batches(self) -> Iterator[tuple[Rows, pa.RecordBatch]]:
        """Each batch of rows as it was given, with its faults, beside the same rows as a review table."""
        damage = Damage(self.table, published=self.layout.edition is not None)
        for rows in self.table.batches():
            reviews = self.convert(rows)
            damage.record(rows)
            yield rows, reviews
        damage.finish()

    def product_ids(self, rows: Rows) -> pa.Array:
        return pc.utf8_trim_whitespace(self._text(rows, "product_id").fill_null(""))

    def convert(self, rows: Rows) -> pa.RecordBatch:
        """Bad cells come out null, and are added to the rows' faults."""
        product_ids = self.product_ids(rows)
        metadata, categories = self.catalogue.join(product_ids, rows, self.layout.metadata, self.table.place)
        helpful, unhelpful, other = self._votes(rows)
        rating = self._parse(rows, "rating", partial(parse_rating, scale=self.options.rating_scale))
        columns = {
            "review_id": self._review_ids(rows),
            "product_id": product_ids,
            "category": pc.coalesce(_null_if_empty(self._text(rows, "category")), categories),
            "title": _plain(self._text(rows, "title")),
            "text": _plain(self._text(rows, "text")),
            "rating": rating,
            "date": self._parse(rows, "date", partial(parse_date, day_first=lambda: self._day_first)),
            "helpful_votes": helpful,
            "unhelpful_votes": unhelpful,
            "other_votes": other,
            "metadata": metadata,
            "split": self._parse(rows, "split", parse_split),
            "corpus": self._corpus(rows, other),
        }
        reviews = pa.RecordBatch.from_pydict(columns, SCHEMA)
        if WITHHELD in self.wanted.roles:
            reviews = reviews.append_column(WITHHELD, pa.array(self._withheld(rows)))
        for name, column in self.layout.extra.items():
            reviews = reviews.append_column(extra_column(name), rows.text(column))
        self._set_totals_aside(rows)
        return reviews

    def _set_totals_aside(self, rows: Rows) -> None:
        if self.layout.edition is None and not self.is_prepared:
            rows.totals = totals_rows(rows, self.layout.roles["text"], self.layout.roles.get("title"))
            rows.unreadable |= rows.totals
            rows.faults = {at: fault for at, fault in rows.faults.items() if at not in rows.totals}

    def _withheld(self, rows: Rows) -> np.ndarray:
        withheld = np.zeros(len(rows), bool)
        for column, yes_withholds in self.layout.withheld.items():
            withheld |= cells_that(rows.text(column), partial(parse_withheld, yes_withholds=yes_withholds))
        return withheld

    def _first_bad_date(self) -> str | None:
        for rows in self.table.batches() if "date" in self.layout.roles else ():
            rows.faults.clear()
            self._parse(rows, "date", partial(parse_date, day_first=lambda: self._day_first))
            self._set_totals_aside(rows)
            if faults := rows.faults.keys() - rows.unreadable:
                return f"{self.table.place(rows.numbers[min(faults)])}: {rows.faults[min(faults)]}"
        return None

    def _text(self, rows: Rows, role: str) -> pa.Array:
        return rows.text(self.layout.roles[role]) if role in self.layout.roles else pa.nulls(len(rows), pa.string())

    def _distinct_values(self, rows: Rows, role: str, parse: Callable[[str], Any]) -> tuple[list[Any], np.ndarray]:
        if role not in self.layout.roles:
            return [None], np.zeros(len(rows), np.int32)
        cells = self._text(rows, role)
        values, codes, errors = parse_column(without_times(cells) if role == "date" else cells, parse)
        for at, error in errors.items():
            rows.faults.setdefault(at, str(error))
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
            rows.faults.setdefault(int(at), f"more helpful votes ({helpful[at]:.0f}) than votes ({total[at]:.0f})")
        unhelpful = np.fmax(np.maximum(total - helpful, 0), self._counts(rows, "unhelpful_votes"))
        funny_and_cool = self._counts(rows, "funny_votes") + self._counts(rows, "cool_votes")
        other = np.fmax.reduce([other, funny_and_cool, self._counts(rows, "other_votes")])
        return [pa.array(counts, from_pandas=True).cast(pa.int32()) for counts in (helpful, unhelpful, other)]

    def _review_ids(self, rows: Rows) -> pa.Array:
        numbers = pa.array(rows.numbers, pa.int64()).cast(pa.string())
        made_up = pc.binary_join_element_wise(Path(self.table.name).name.split(".")[0], numbers, "-")
        return pc.coalesce(_null_if_empty(self._text(rows, "review_id")), made_up)

    def _corpus(self, rows: Rows, other_votes: pa.Array) -> pa.Array:
        known = self.layout.edition.corpus if self.layout.edition else self.options.corpus
        named = pc.coalesce(_null_if_empty(self._text(rows, "corpus")), pa.scalar(known, pa.string()))
        return pc.if_else(other_votes.is_valid(), YELP, named)  # no other source has them

    @cached_property
    def _day_first(self) -> bool | None:
        if self.options.day_first is not None:
            return self.options.day_first
        found = day_comes_first(self._text(rows, "date") for rows in self.table.batches())
        return False if found is None and self.layout.edition and self.layout.edition.corpus == AMAZON else found


def open_reviews(
    sources: Sequence[Any],
    products: Any = None,
    options: ReadOptions | None = None,
    wanted: Wanted | Collection[str] = TABLE_ROLES,
) -> list[ReviewFile]:
    """Open tables of reviews, and join them to `products`: one table of products, or a list of files."""
    options = options or ReadOptions()
    listed = isinstance(products, list | tuple) and all(isinstance(item, str | PathLike) for item in products)
    catalogues = products if listed else [] if products is None else [products]
    wanted = wanted if isinstance(wanted, Wanted) else Wanted(wanted)
    if catalogues:
        wanted = replace(wanted, roles=[*wanted.roles, "product_id"])
    files = [ReviewFile(source, options, wanted) for source in sources]
    if not catalogues:
        return files
    for file in files:
        if "product_id" not in file.layout.roles:
            raise InputError(
                f"{file.table.name}: no column is recognised as the product's id, which --products needs. Its columns "
                f"are: {', '.join(map(repr, file.table.first_columns))}.\nName it with --column product_id=COLUMN."
            )
    product_files = [ProductFile(source, options, files[0].layout.roles["product_id"]) for source in catalogues]
    reviews_of: Counter[str] = Counter()
    for file in files:
        for rows in file.table.batches():
            reviews_of.update(file.product_ids(rows).to_pylist())
    catalogue = Catalogue(read_catalogue(product_files, reviews_of))
    for file in files:
        file.catalogue = catalogue
    return files


def _plain(texts: pa.Array) -> pa.Array:
    """`plain_text` over a column. Only the few cells that may hold markup reach Python."""
    texts = pc.fill_null(texts, "")
    _, offsets, data = texts.buffers()  # scanning the bytes is ten times as fast as a regular expression
    ends = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    characters = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
    marks = np.flatnonzero((characters == ord("<")) | (characters == ord("&"))) + ends[0]
    if not (marked := np.diff(np.searchsorted(marks, ends)) > 0).any():
        return texts
    resolved = pa.array(map(plain_text, texts.filter(marked).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, marked, resolved)


def _null_if_empty(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(cells, ""), None, cells)
