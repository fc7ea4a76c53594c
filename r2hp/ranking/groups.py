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
    """Products numbered as they first appear. Reviews without a product id are one product."""
    return reviews["product_id"].combine_chunks().dictionary_encode().indices.to_numpy().astype(np.int64)
