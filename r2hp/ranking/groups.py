"""Reviews in groups, such as a product's, without a loop over the groups."""

import numpy as np
import pyarrow as pa


def places_within(groups: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """Each row's place in its group, from 0, in ascending order of the keys and then of the rows."""
    order = np.lexsort((*reversed(keys), groups))
    sizes = np.bincount(groups)
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - (np.cumsum(sizes) - sizes)[groups[order]]
    return places


def product_numbers(reviews: pa.Table) -> np.ndarray:
    """Products numbered as they first appear. Reviews without a product id are one product; two corpora share none."""
    return combined(*(text_numbers(reviews[name]) for name in ("corpus", "product_id") if name in reviews.column_names))


def text_numbers(cells: pa.ChunkedArray) -> np.ndarray:
    return cells.fill_null("").combine_chunks().dictionary_encode().indices.to_numpy()


def combined(*keys: np.ndarray) -> np.ndarray:
    """A number for each combination of the keys, which are small whole numbers, in order of first appearance."""
    numbers = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        joined = pa.array(numbers * (int(key.max(initial=0)) + 1) + key)
        numbers = joined.dictionary_encode().indices.to_numpy().astype(np.int64)
    return numbers
