"""Gives each review its product's metadata, from a catalogue and from the review's own row."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..flattening import Fields, limited, squashed
from ..limits import located
from ..recognition.descriptions import WHOLE_PRODUCT
from ..schema import METADATA
from ..tables.base import ArrowRows, Rows
from .column import FLATTENER, distinct_metadata, first_of_each, sizes, to_arrow

_CATEGORY_KEYS = ("main_category", "main_cat", "category", "categories")


class Products(NamedTuple):
    """Distinct products, and which of them each review is about."""

    metadata: pa.Array
    categories: pa.Array
    sizes: np.ndarray  # of each one's metadata, in bytes
    of_review: np.ndarray

    @classmethod
    def of(cls, products: Sequence[Fields], of_review: np.ndarray) -> "Products":
        metadata = to_arrow(products)
        return cls(metadata, pa.array(map(_category, products), pa.string()), sizes(metadata), of_review)


class Catalogue:
    """Products' fields by id, held in Arrow, which takes a fraction of the memory of Python's strings."""

    def __init__(self, products: Mapping[str, Fields]) -> None:
        self._number_of = {product_id: number for number, product_id in enumerate(products, 1)}
        self._listed = Products.of([[], *products.values()], np.zeros(0, np.int64))

    def join(
        self, product_ids: pa.Array, rows: Rows, columns: Mapping[str, str], place: Callable[[int], str]
    ) -> Products:
        """`columns` are the rows' own product columns, with their keys."""
        numbers = np.zeros(len(rows), np.int64)
        if self._number_of:
            numbers[:] = [self._number_of.get(product_id, 0) for product_id in product_ids.to_pylist()]
        if not columns:
            return self._listed._replace(of_review=numbers)

        # Thousands of rows repeat one product, so each distinct one is flattened once.
        read = [_read(rows, name, key) for name, key in columns.items()]
        identities = [pa.array(index).cast(pa.string()) for index in (numbers, *(index for _, index in read))]
        first, codes = first_of_each(pc.binary_join_element_wise(*identities, ","))
        products = []
        for at, listed in zip(first, self._listed.metadata.take(numbers[first]).to_pylist(), strict=True):
            with located(place(rows.numbers[at])):
                own = dict(field for fields_of, index in read for field in fields_of(index[at]))
                products.append(limited((own | {field["key"]: field["value"] for field in listed}).items()))
        return Products.of(products, codes)


def _read(rows: Rows, name: str, key: str) -> tuple[Callable[[int], Fields], np.ndarray]:
    """The fields of each distinct cell in one column, and which of those cells each row has."""
    if isinstance(rows, ArrowRows) and (array := rows.array(name)) is not None and _is_metadata(array.type):
        is_shared = pa.types.is_dictionary(array.type.value_type["value"].type)
        distinct, index = distinct_metadata(array if is_shared else array.cast(METADATA))
        return cache(lambda at: FLATTENER.fields(distinct[at])), index
    cells = rows.text(name)
    first, index = first_of_each(cells)
    texts = cells.take(first).to_pylist()
    if squashed(name) in WHOLE_PRODUCT:
        return cache(lambda at: FLATTENER.product(texts[at])), index
    return cache(lambda at: FLATTENER.fields([(key, texts[at])])), index


def _is_metadata(kind: pa.DataType) -> bool:
    item = getattr(kind, "value_type", None)
    return item is not None and pa.types.is_struct(item) and item.names == ["key", "value"]


def _category(fields: Fields) -> str | None:
    """The product's first category. Amazon's own have commas, as in "Clothing, Shoes & Jewelry"."""
    values = {key.lower(): value for key, value in fields}
    return next((values[key].replace(";", ",").split(",")[0] for key in _CATEGORY_KEYS if key in values), None)
