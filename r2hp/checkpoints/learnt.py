"""Which products a checkpoint learnt from, so that it is never judged on them.

Ids cannot say, since two shops both have a product 17. A product is known by short hashes of a few of its reviews,
from which neither an id nor a text can be read back.
"""

import string
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from dataset_scripts.errors import first_line

from .locating import LEARNT, damaged

# Stored checkpoints depend on how a text is hashed, so none of these four may change.
_HASH_BITS = 48  # five million reviews meet one of the bundled model's by chance in 1 file of 400
_FEWEST_BYTES = 40  # two people may well write the same shorter text
_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_IGNORED = (string.whitespace + string.punctuation).encode()

_REVIEWS_A_PRODUCT = 32  # enough to know it from a tenth of its reviews, 29 times in 30
_TOO_SHORT = -1
_TEXTS_AT_ONCE = 10_000
_COLUMN, _IS_WHOLE = "review_hash", b"is_whole"


@dataclass(frozen=True)
class LearntProducts:
    hashes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # sorted
    is_whole: bool = True  # False for a checkpoint that has no record, and for any that started from one

    @classmethod
    def load(cls, folder: Path) -> "LearntProducts":
        if not (folder / LEARNT).exists():
            return cls(is_whole=False)
        try:
            table = pq.ParquetFile(folder / LEARNT).read()
            return cls(table[_COLUMN].to_numpy(), table.schema.metadata[_IS_WHOLE] == b"true")
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise damaged(folder, f"{LEARNT}: {first_line(error)}") from error

    def save(self, folder: Path) -> None:
        table = pa.table({_COLUMN: self.hashes}, metadata={_IS_WHOLE: str(self.is_whole).lower()})
        pq.write_table(table, folder / LEARNT, use_dictionary=False, column_encoding="DELTA_BINARY_PACKED")

    def adding(self, texts: Iterable[pa.ChunkedArray], products: np.ndarray) -> "LearntProducts":
        """`products` has a number for each text."""
        hashes = _hashes(texts)
        order = np.lexsort((hashes, products))
        order = order[hashes[order] != _TOO_SHORT]
        place_in_product = np.arange(len(order)) - np.searchsorted(products[order], products[order])
        return LearntProducts(
            np.union1d(self.hashes, hashes[order[place_in_product < _REVIEWS_A_PRODUCT]]), self.is_whole
        )

    def recognises(self, texts: pa.ChunkedArray, products: np.ndarray) -> np.ndarray:
        """For each product number, whether it is one of these.

        Stock phrases and memes are pasted under many products, so a known text suffices only for the first product
        that has it. Any other needs two.
        """
        hashes = _hashes([texts])
        rows = np.flatnonzero(np.isin(hashes, self.hashes))
        known_texts = np.unique(np.stack([products[rows], hashes[rows]]), axis=1)[0]
        is_learnt = np.bincount(known_texts, minlength=products.max(initial=-1) + 1) > 1
        is_learnt[products[rows[np.unique(hashes[rows], return_index=True)[1]]]] = True
        return is_learnt


def _hashes(columns: Iterable[pa.ChunkedArray]) -> np.ndarray:
    parts = (column.slice(at, _TEXTS_AT_ONCE) for column in columns for at in range(0, len(column), _TEXTS_AT_ONCE))
    return np.fromiter((_hash(text) for part in parts for text in part.cast(pa.binary()).to_pylist()), np.int64)


def _hash(text: bytes) -> int:
    plain = text.translate(_LOWER_CASE, _IGNORED)
    return xxhash.xxh3_64_intdigest(plain) >> (64 - _HASH_BITS) if len(plain) >= _FEWEST_BYTES else _TOO_SHORT
