"""Splits by product, from a hash of the product's id, so that no seed or row order changes it."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from .errors import InputError
from .schema import SPLITS

SHARES = (0.7, 0.1, 0.2)  # of train, validation and test
_BOUNDS = (SHARES[0], 1 - SHARES[2])  # train below the first, test from the second
_PRODUCTS_FOR_EACH_IN_VALIDATION = 8  # among those that are not for test, as in SHARES


class Splitter:
    def __init__(self, moved: dict[str, str] | None = None) -> None:
        self._moved = moved or {}
        self._products: dict[str, set[str]] = {split: set() for split in SPLITS}
        self._any_given = False

    def assign(self, reviews: pa.RecordBatch) -> pa.Array:
        """Each review's split: the given one, or else its product's."""
        given = reviews["split"]
        self._any_given |= given.null_count < len(given)
        products = reviews["product_id"].dictionary_encode()
        ids = products.dictionary.to_pylist()
        hashed = np.searchsorted(_BOUNDS, [position(product_id) for product_id in ids], side="right")
        splits = [self._moved.get(product_id, SPLITS[number]) for product_id, number in zip(ids, hashed, strict=True)]
        if not all(self._products.values()):
            for product_id, split in zip(ids, splits, strict=True):
                self._products[split].add(product_id)
        return pc.coalesce(given, pa.array(splits, pa.string()).take(products.indices))

    def moves(self) -> dict[str, str]:
        """Splits that leave none empty, for a few products that the hash treated unevenly."""
        if self._any_given or all(self._products.values()):
            return {}
        product_ids = set().union(*self._products.values())
        if len(product_ids) < len(SPLITS):
            return dict.fromkeys(product_ids, "train")
        return _split_by_position(product_ids, *(max(round(len(product_ids) * share), 1) for share in SHARES[1:]))


def split_rows(table: pa.Table) -> list[np.ndarray]:
    """Which rows are for training, validation and test. Without a validation part, training gives up some products."""
    train, validation, test = (pc.equal(table["split"], split).to_numpy() for split in SPLITS)
    if not validation.any():
        product_ids = table["product_id"].filter(train).unique().to_pylist()
        if len(product_ids) < len(SPLITS):
            raise InputError(
                f"Too few products to split: training needs at least {len(SPLITS)}, and has {len(product_ids)}. Name "
                "their ids with --column product_id=COLUMN; for a single product, a column of review ids will do."
            )
        splits = _split_by_position(product_ids, max(len(product_ids) // _PRODUCTS_FOR_EACH_IN_VALIDATION, 1), test=0)
        given_up = [product_id for product_id, split in splits.items() if split == "validation"]
        validation = train & pc.is_in(table["product_id"], pa.array(given_up)).to_numpy()
    return [train & ~validation, validation, test]


def _split_by_position(product_ids: Collection[str], validation: int, test: int) -> dict[str, str]:
    """In the hash's order, but with exactly so many products for validation and for test."""
    splits = np.repeat(SPLITS, [len(product_ids) - validation - test, validation, test]).tolist()
    return dict(zip(sorted(product_ids, key=position), splits, strict=True))


def position(product_id: str) -> float:
    """Where a product falls in [0, 1)."""
    return xxhash.xxh3_64_intdigest(product_id.encode()) / 2**64
