"""Opens any table of reviews, and gives it as the review table."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells.dates import day_comes_first
from .converting import Converter
from .corpora.amazon import AMAZON
from .corpora.damage import Damage
from .errors import InputError, Remedy
from .notices import merging_notices, notify
from .options import ReadOptions
from .products.catalogue import Catalogue, Products
from .products.files import ProductFile, read_catalogue
from .recognition.headers import review_header_score, text_key
from .recognition.layout import Layout
from .recognition.nesting import locate_reviews
from .recognition.totals import totals_rows
from .schema import FORMAT_KEY, FORMAT_VERSION, SCHEMA
from .sources import each_source
from .tables.arrow import ArrowTable
from .tables.base import BATCH_CHARACTERS, Rows, Table
from .tables.extended import ExtendedTable
from .tables.files import File
from .tables.finding import files_at
from .tables.opening import Sought, open_table
from .wanted import TABLE_ROLES, WITHHELD, Dates, Wanted, extra_column

_PART_BYTES = 1 << 23
FILE_COLUMN = "file"  # as a product id, each file's name


class ReviewFile:
    """One table of reviews. Only the `wanted` roles are read; the other columns come out null."""

    def __init__(self, table: Table, layout: Layout, options: ReadOptions, wanted: Wanted) -> None:
        self.table, self.layout, self.options, self.wanted = table, layout, options, wanted
        self.catalogue = Catalogue({})
        self.is_prepared = isinstance(table, ArrowTable) and set(SCHEMA.names) - {"corpus"} <= set(table.columns)
        if wanted.dates == Dates.LENIENT and "date" in layout.roles and not self._dates_can_be_read():
            self.layout = replace(layout, roles={role: names for role, names in layout.roles.items() if role != "date"})
        if not self.is_prepared:
            notify(table.name, str(self.layout), level=logging.INFO)

    def batches(self) -> Iterator[tuple[Rows, pa.RecordBatch]]:
        """Each batch of rows as it was given, with its faults, beside the same rows as a review table."""
        damage = Damage(self.table, published=self.layout.edition is not None)
        for rows in self.table.read():
            columns, products = self._read(rows)
            damage.record(rows)
            # Each row gets its own copy of its product's metadata, so long metadata makes for short batches.
            sizes = products.sizes[products.of_review]
            if sizes.sum() <= BATCH_CHARACTERS:
                yield rows, self._assemble(columns, products)
                continue
            for positions in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(sizes.cumsum() // _PART_BYTES)) + 1):
                part = {name: cells.take(positions) for name, cells in columns.items()}
                yield (
                    rows.take(positions),
                    self._assemble(part, products._replace(of_review=products.of_review[positions])),
                )
        damage.finish()

    def convert(self, rows: Rows) -> pa.RecordBatch:
        """Some of the table's rows as a review table."""
        return self._assemble(*self._read(rows))

    def product_ids(self, rows: Rows) -> pa.Array:
        return self._converter.product_ids(rows)

    @property
    def _converter(self) -> Converter:
        return Converter(self.table, self.layout, self.options, self.is_prepared, lambda: self._day_first)

    def _read(self, rows: Rows) -> tuple[dict[str, pa.Array], Products]:
        columns = self._converter.columns(rows) | {"product_id": self.product_ids(rows)}
        if WITHHELD in self.wanted.roles:
            columns[WITHHELD] = self._converter.withheld(rows)
        columns |= {extra_column(name): rows.text(column) for name, column in self.layout.extra.items()}
        self._set_totals_aside(rows)
        return columns, self.catalogue.join(columns["product_id"], rows, self.layout.metadata, self.table.place)

    def _assemble(self, columns: dict[str, pa.Array], products: Products) -> pa.RecordBatch:
        category = pc.coalesce(columns["category"], products.categories.take(products.of_review))
        columns = columns | {"category": category, "metadata": products.metadata.take(products.of_review)}
        return pa.RecordBatch.from_pydict(columns, self.wanted.schema)

    def _set_totals_aside(self, rows: Rows) -> None:
        if self.layout.edition is None and not self.is_prepared:
            rows.totals = totals_rows(rows, self.layout.roles["text"])
            rows.unreadable |= rows.totals
            rows.faults = {at: fault for at, fault in rows.faults.items() if at not in rows.totals}

    def _dates_can_be_read(self) -> bool:
        for rows in () if self.is_prepared else self.table.batches():
            rows.faults.clear()
            self._converter.dates(rows)
            if rows.faults:
                self._set_totals_aside(rows)
            for at in sorted(rows.faults.keys() - rows.unreadable):
                fault = rows.faults[at]
                notify(self.table.place(rows.numbers[at]), f"{fault.cause}, so dates are left unused.", fault.remedy)
                return False
        return True

    @cached_property
    def _day_first(self) -> bool | None:
        if self.options.day_first is not None:
            return self.options.day_first
        found = day_comes_first(rows.text(self.layout.roles["date"][0]) for rows in self.table.batches())
        return False if found is None and self.layout.edition and self.layout.edition.corpus == AMAZON else found


def open_reviews(
    sources: Sequence[Any],
    products: Any = None,
    options: ReadOptions | None = None,
    wanted: Wanted | Collection[str] = TABLE_ROLES,
    besides: Collection[Path] = (),
) -> list[ReviewFile]:
    """Open paths and tables of reviews, and join them to `products`: one table of products, or files.

    A folder or an archive gives a ReviewFile for each file in it, `besides` those with another part in the job.
    """
    options, wanted = options or ReadOptions(), Wanted.of(wanted)
    sought = Sought(
        partial(review_header_score, chosen=options.column_names),
        locate_reviews,
        partial(text_key, chosen=options.columns.get("text", ())),
    )
    with merging_notices():
        catalogues = [] if products is None else each_source(products)
        if catalogues:
            wanted = replace(wanted, roles=[*wanted.roles, "product_id"])
        besides = [*besides, *(each.path for each in catalogues if isinstance(each, File) and each.path)]
        tables: list[Table] = []
        for source in _one_by_one(sources, besides):
            if tables:
                tables[-1].close()  # a folder may have more files than a process can hold open
            tables.append(_open(source, sought, options))
        files = [
            ReviewFile(*pair, options, wanted) for pair in zip(tables, _layouts(tables, wanted, options), strict=True)
        ]
        if catalogues:
            _join(files, catalogues, options)
    return files


def _one_by_one(sources: Sequence[Any], besides: Collection[Path]) -> Iterator[Any]:
    for source in sources:
        if isinstance(source, list | tuple) and source and all(isinstance(each, PathLike) for each in source):
            yield from _one_by_one(source, besides)
        else:
            yield from files_at(Path(source), besides) if isinstance(source, str | PathLike) else [source]


def _open(source: Any, sought: Sought, options: ReadOptions) -> Table:
    table = open_table(source, sought, options)
    if isinstance(table, ArrowTable):
        version = int((table.schema.metadata or {}).get(FORMAT_KEY, b"0"))
        if version > FORMAT_VERSION:
            raise InputError(f"{table.name}: prepared by a newer r2hp (format {version}). Upgrade r2hp.")
    if FILE_COLUMN not in options.column_names or FILE_COLUMN in map(str.lower, table.first_columns):
        return table

    def with_names() -> Iterator[tuple[Rows, list[pa.Array]]]:
        return ((rows, [pa.repeat(table.name, len(rows))]) for rows in table.batches())

    return ExtendedTable(table, [pa.field(FILE_COLUMN, pa.string())], with_names)


def _layouts(tables: Sequence[Table], wanted: Wanted, options: ReadOptions) -> list[Layout]:
    """Tables with the same columns are judged together, and so are read alike."""
    alike = defaultdict(list)
    for table in tables:
        alike[tuple(table.first_columns)].append(table)
    layouts = {names: Layout.of(group, wanted, options) for names, group in alike.items()}
    return [layouts[tuple(table.first_columns)] for table in tables]


def _join(files: Sequence[ReviewFile], catalogues: Sequence[Any], options: ReadOptions) -> None:
    for file in files:
        if "product_id" not in file.layout.roles:
            raise InputError(
                f"{file.table.name}: no column is recognised as the product's id, which --products needs. Its columns "
                f"are: {', '.join(map(repr, file.table.first_columns))}.",
                Remedy("columns", "Name it with --column product_id=COLUMN.", "product_id", file.layout.columns),
            )
    product_files = [ProductFile(source, options, files[0].layout.roles["product_id"][0]) for source in catalogues]
    reviews_of: Counter[str] = Counter()
    for file in files:
        for rows in file.table.batches():
            reviews_of.update(file.product_ids(rows).to_pylist())
    catalogue = Catalogue(read_catalogue(product_files, reviews_of))
    for file in files:
        file.catalogue = catalogue
