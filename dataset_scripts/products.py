"""Product files, and finding each review's product in them."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from .columns import PRODUCT_KEY_ROLE, Columns, field_key, is_descriptive, product_header_score
from .damage import Damage
from .errors import InputError
from .limits import located
from .metadata import Fields, flatten
from .options import ReadOptions
from .spellings import PRODUCT_KEYS, squashed
from .tables.base import Record
from .tables.opening import open_table

_CORPUS_KEYS = {"asin", "parentasin", "businessid"}
logger = logging.getLogger(__name__)


class ProductFile:
    def __init__(self, source: Any, options: ReadOptions, review_key: str) -> None:
        """`review_key` is what the reviews call their product id; the same name is preferred here."""
        self.table = open_table(source, product_header_score, options)
        columns = Columns(self.table.name, self.table.first_columns, options.columns)
        tiers = [squashed(review_key), squashed(field_key(review_key)), *PRODUCT_KEYS]
        matches = columns.named(PRODUCT_KEY_ROLE) or columns.best(tiers, columns.names)
        if (key := columns.only(PRODUCT_KEY_ROLE, matches)) is None:
            raise columns.error("no column is recognised as the product's id", PRODUCT_KEY_ROLE)
        self.key = key
        self.from_yelp = squashed(key) == "businessid"
        self._keys: dict[str, str | None] = {}

    def products(self, wanted: Collection[str]) -> Iterator[tuple[str, Fields]]:
        """The wanted products' ids and fields. The rest of a large catalogue costs no memory."""
        damage = Damage(self.table, published=squashed(self.key) in _CORPUS_KEYS)
        for rows in self.table.batches():
            damage.record(rows)
            for at, (cell, record) in enumerate(zip(rows.text(self.key).to_pylist(), rows.records(), strict=True)):
                if (product_id := (cell or "").strip()) in wanted and at not in rows.unreadable:
                    with located(self.table.place(rows.numbers[at])):
                        fields = flatten(self._descriptive(record))
                    yield product_id, fields
        damage.finish()

    def _descriptive(self, record: Record) -> Record:
        for name in record.keys() - self._keys.keys():
            is_record_type = self.from_yelp and squashed(field_key(name)) == "type"  # always "business"
            self._keys[name] = field_key(name) if is_descriptive(name) and not is_record_type else None
        return {key: value for name, value in record.items() if (key := self._keys[name])}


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
            logger.warning(
                f"{file.table.name}: {differing:,} rows repeat a product with other values; the first stands."
            )
    found, reviews = sum(wanted[product_id] for product_id in catalogue), sum(wanted.values())
    names = ", ".join(file.table.name for file in files)
    if reviews and not found:
        theirs = files[0].table.head.text(files[0].key)[:1].to_pylist()
        raise InputError(
            f"{names}: none of the {reviews:,} reviews found its product. Reviews have ids such as "
            f"{next(iter(wanted))!r}, and its {files[0].key!r} column such as {(theirs or [''])[0]!r}.\n"
            f"Name the two columns with --column product_id=COLUMN and --column {PRODUCT_KEY_ROLE}=COLUMN."
        )
    logger.log(
        logging.INFO if found == reviews else logging.WARNING,
        f"{found:,} of {reviews:,} reviews found their product in {names}.",
    )
    return catalogue
