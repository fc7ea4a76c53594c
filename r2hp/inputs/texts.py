"""Reviews in any form that users hold them, as the text pairs that the model reads."""

from collections.abc import Collection, Iterable, Mapping, Sized
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.flattening import encodable, is_missing
from dataset_scripts.limits import REVIEW_CHARACTERS
from dataset_scripts.markup import plain_text
from dataset_scripts.products.column import distinct_metadata, gather
from dataset_scripts.several import open_as_one
from dataset_scripts.tables.base import Rows
from dataset_scripts.tables.memory import as_list, is_batch, is_table
from dataset_scripts.wanted import SCORING_ROLES, Wanted

from .given_products import Product, render_given
from .rendering import MOST_STARS, render_product, render_review

UNREADABLE = "unreadable"  # a column of `read_table`'s: the row is no review, as a row of totals is not
_PLAIN_KEYS = {"text", "title", "rating"}


class Texts(NamedTuple):
    reviews: list[str]
    products: list[str]  # each distinct one once
    product_index: np.ndarray

    @classmethod
    def of(cls, table: pa.Table, product: Product = None) -> "Texts":
        """A review table, with its own metadata unless `product` is given."""
        reviews = list(map(render_review, *(table[name].to_pylist() for name in ("text", "title", "rating"))))
        if not is_missing(product):
            return cls(reviews, *render_given(product, len(reviews)))
        metadata, index = distinct_metadata(table["metadata"])
        return cls(reviews, list(map(render_product, metadata)), index)

    @classmethod
    def read(cls, reviews: Any, product: Product, products: Any = None, options: ReadOptions | None = None) -> "Texts":
        """The arguments are those of `Scorer.score`."""
        if isinstance(reviews, list | tuple) and products is None and options is None and all(map(_is_plain, reviews)):
            # There are no columns to recognise, which would take longer than scoring one review.
            return cls(list(map(_render_plain, reviews)), *render_given(product, len(reviews)))
        return cls.of(read_table(reviews, product, products, options, SCORING_ROLES), product)

    def pairs(self) -> list[dict[str, str]]:
        return [
            {"text": text, "text_pair": self.products[at]}
            for text, at in zip(self.reviews, self.product_index, strict=True)
        ]


def text_pairs(reviews: Any, product: Product = None) -> list[dict[str, str]]:
    """The inputs for which the stock pipeline gives `Scorer.score`'s scores."""
    return Texts.read(reviews, product).pairs()


def read_table(
    reviews: Any, product: Product, products: Any, options: ReadOptions | None, wanted: Wanted | Collection[str]
) -> pa.Table:
    if isinstance(reviews, str) or (isinstance(reviews, Mapping) and not is_batch(reviews)):
        raise InputError("Pass a list of reviews, even for one: [review]. For a file, pass its pathlib.Path.")
    if product is not None and products is not None:
        raise InputError("Pass either `product` or `products`, not both.")
    if isinstance(reviews, Iterable) and not (is_table(reviews) or isinstance(reviews, Mapping | bytes)):
        reviews = as_list(reviews)
    column = next(iter(reviews.values())) if isinstance(reviews, Mapping) else reviews
    if isinstance(column, Sized) and not len(column):
        return Wanted.of(wanted).schema.append(pa.field(UNREADABLE, pa.bool_())).empty_table()
    return gather(
        marking_unreadable(rows, batch) for rows, batch in open_as_one([reviews], products, options, wanted).batches()
    )


def marking_unreadable(rows: Rows, reviews: pa.RecordBatch) -> pa.RecordBatch:
    return reviews.append_column(UNREADABLE, pa.array(np.isin(np.arange(len(rows)), list(rows.unreadable))))


def _is_plain(review: Any) -> bool:
    if type(review) is not dict:
        return _is_text(review)
    title, rating = review.get("title"), review.get("rating")
    return (
        review.keys() <= _PLAIN_KEYS
        and _is_text(review.get("text"))
        and (title is None or _is_text(title))
        and (rating is None or (type(rating) in (int, float) and 1 <= rating <= MOST_STARS))
    )


def _is_text(value: Any) -> bool:
    return type(value) is str and len(value) <= REVIEW_CHARACTERS


def _render_plain(review: str | dict[str, Any]) -> str:
    if isinstance(review, str):
        return render_review(plain_text(encodable(review)))
    text, title = (plain_text(encodable(review.get(key) or "")) for key in ("text", "title"))
    return render_review(text, title, review.get("rating"))
