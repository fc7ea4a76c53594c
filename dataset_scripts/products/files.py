"""Product files, and finding each review's product in them."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ..corpora.damage import Damage
from ..errors import InputError, Remedy
from ..flattening import Fields, field_key, squashed
from ..limits import located
from ..notices import notify
from ..options import PRODUCT_KEY_ROLE, ReadOptions
from ..recognition.columns import Columns
from ..recognition.headers import product_header_score
from ..recognition.namings import PRODUCT_KEY
from ..recognition.nesting import locate_products
from ..recognition.sample import sample_of
from ..tables.opening import Sought, open_table
from .column import FLATTENER

_CORPUS_KEYS = {"asin", "parentasin", "businessid"}


class ProductFile:
    def __init__(self, source: Any, options: ReadOptions, review_key: str) -> None:
        """`review_key` is what the reviews call their product id; the same name is preferred here."""
        self.table = open_table(source, Sought(product_header_score, locate_products), options)
        columns = Columns(self.table.name, self.table.first_columns, sample_of([self.table.head]), options.columns)
        namesakes = (
            [column for column in columns.free if squashed(column.name) == squashed(name)]
            for name in (review_key, field_key(review_key))
        )
        matches = (
            columns.named(PRODUCT_KEY_ROLE)
            or next(filter(None, namesakes), [])
            or columns.confirmed(PRODUCT_KEY, lambda column: bool(column.counts.keys() - {"0"}) or not columns.rows)
        )
        if not matches:
            raise columns.error("no column is recognised as the product's id", PRODUCT_KEY_ROLE)
        self.key = columns.only(PRODUCT_KEY_ROLE, matches).name
        # A key that is an id says nothing of the product, in whatever language it is named.
        self._is_key_a_name = columns.all[self.key].reading.says("name title")

    def products(self, wanted: Collection[str]) -> Iterator[tuple[str, Fields]]:
        """The wanted products' ids and fields. The rest of a large catalogue costs no memory."""
        damage = Damage(self.table, published=squashed(self.key) in _CORPUS_KEYS)
        for rows in self.table.batches():
            damage.record(rows)
            for at, (cell, record) in enumerate(zip(rows.text(self.key).to_pylist(), rows.records(), strict=True)):
                if (product_id := (cell or "").strip()) in wanted and at not in rows.unreadable:
                    with located(self.table.place(rows.numbers[at])):
                        fields = FLATTENER.product(record if self._is_key_a_name else record | {self.key: None})
                    yield product_id, fields
        damage.finish()


def read_catalogue(files: Sequence[ProductFile], wanted: Mapping[str, int]) -> dict[str, Fields]:
    """The fields of the `wanted` products, whose numbers of reviews are given. Reports how many were found."""
    catalogue: dict[str, Fields] = {}
    for file in files:
        differing = 0
        for product_id, fields in file.products(wanted.keys() - {""}):
            known = catalogue.setdefault(product_id, fields)
            if known is not fields:  # listed again: the first value of each key stands
                values = dict(known)
                differing += any(values.get(key, value) != value for key, value in fields)
                known += [field for field in fields if field[0] not in values]
        if differing:
            notify(file.table.name, f"{differing:,} rows repeat a product with other values; the first stands.")
    found, reviews = sum(wanted[product_id] for product_id in catalogue), sum(wanted.values())
    names = ", ".join(file.table.name for file in files)
    if reviews and not found:
        theirs = files[0].table.head.text(files[0].key)[:1].to_pylist()
        advice = f"Name the two columns with --column product_id=COLUMN and --column {PRODUCT_KEY_ROLE}=COLUMN."
        raise InputError(
            f"{names}: none of the {reviews:,} reviews found its product. Reviews have ids such as "
            f"{next(iter(wanted))!r}, and its {files[0].key!r} column such as {(theirs or [''])[0]!r}.",
            Remedy("columns", advice, PRODUCT_KEY_ROLE, files[0].table.first_columns),
        )
    level = logging.INFO if found == reviews else logging.WARNING
    notify(names, f"{found:,} of {reviews:,} reviews found their product in it.", level=level)
    return catalogue
