"""The `product` argument: one product for every review, or one for each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import xxhash

from dataset_scripts import InputError
from dataset_scripts.flattening import field_key, is_missing
from dataset_scripts.limits import located
from dataset_scripts.products.column import FLATTENER
from dataset_scripts.recognition.headers import product_header_score
from dataset_scripts.tables.base import cell_text
from dataset_scripts.tables.memory import as_arrow, as_list, is_batch, is_table

from .rendering import render_product

Product = Mapping[str, Any] | Sequence[Mapping[str, Any] | None] | None
_LISTS_AND_TABLES = (
    'Give a list with one for each review, such as `frame.to_dict("records")`, or a table as `products`.'
)


def render_given(product: Any, reviews: int) -> tuple[list[str], np.ndarray]:
    """Each distinct product once, rendered, and which of them each review has."""
    with located("`product`"):
        listed = _listed(product, reviews)
        if len(listed) == 1:
            return [_render(listed[0])], np.zeros(reviews, np.int64)
        rendered: list[str] = []
        by_content: dict[int, int] = {}
        by_identity: dict[int, int] = {}  # one long description, given for thousands of reviews, is read once
        for each in listed:
            if id(each) not in by_identity:
                digest = xxhash.xxh3_128_intdigest((cell_text(each) or "").encode(errors="replace"))
                if digest not in by_content:
                    by_content[digest] = len(rendered)
                    rendered.append(_render(each))
                by_identity[id(each)] = by_content[digest]
    return rendered, np.array([by_identity[id(each)] for each in listed], np.int64)


def _render(product: Any) -> str:
    return render_product(FLATTENER.product(dict(product.items()) if hasattr(product, "items") else product))


def _listed(product: Any, reviews: int) -> list[Any]:
    """One product, or one for each review."""
    if is_table(product):
        if len(rows := as_arrow(product)) != 1:  # its rows may be in the reviews' order, or not
            raise InputError(f"`product` is a table of {len(rows):,} products. {_LISTS_AND_TABLES}")
        return rows.to_pylist()
    if is_batch(product) and any(field_key(str(key)).lower() in ("title", "name") for key in product):
        product = [dict(zip(product, row, strict=True)) for row in zip(*map(as_list, product.values()), strict=True)]
    elif is_missing(product) or isinstance(product, Mapping | str) or _is_a_row(product, reviews):
        return [product]
    if not isinstance(product, Iterable):
        raise InputError(f"`product` must be a dictionary, or a list of them, not a {type(product).__name__}.")
    if len(listed := as_list(product)) != reviews:
        raise InputError(f"`product` lists {len(listed):,} products for {reviews:,} reviews; give one for each.")
    return listed


def _is_a_row(product: Any, reviews: int) -> bool:
    """A pandas Series is a row of a table of products, or a column of a table of reviews."""
    labels = [label for label, _ in product.items()] if hasattr(product, "items") else []
    if not labels or not all(isinstance(label, str) for label in labels):
        return False
    if len(labels) != reviews or product_header_score(labels):
        return True
    if all(isinstance(item, Mapping) or is_missing(item) for item in product):
        return False
    raise InputError("`product` is a Series that may be one product or many. Give its `.to_dict()` or its `.tolist()`.")
