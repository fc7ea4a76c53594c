"""Reviews in any form that users hold them, as the text pairs that the model reads."""

from collections.abc import Collection, Iterator, Mapping, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.layout import SCORING_ROLES
from dataset_scripts.markup import plain_text
from dataset_scripts.metadata import distinct_metadata, flatten_cell
from dataset_scripts.reviews import open_reviews
from dataset_scripts.schema import SCHEMA
from dataset_scripts.tables.base import to_json

from .rendering import MOST_STARS, render_product, render_review

Product = Mapping[str, Any] | Sequence[Mapping[str, Any] | None] | None
_PLAIN_KEYS = {"text", "title", "rating"}


class Texts(NamedTuple):
    reviews: list[str]
    products: list[str]  # each distinct one once
    product_index: np.ndarray

    @classmethod
    def of(cls, table: pa.Table, product: Product = None) -> "Texts":
        """A review table, with its own metadata unless `product` is given."""
        reviews = list(map(render_review, *(table[name].to_pylist() for name in ("text", "title", "rating"))))
        if product is not None:
            return cls(reviews, *_render_given(product, len(reviews)))
        metadata, index = distinct_metadata(table["metadata"])
        return cls(reviews, list(map(render_product, metadata)), index)

    @classmethod
    def read(cls, reviews: Any, product: Product, products: Any = None, options: ReadOptions | None = None) -> "Texts":
        """The arguments are those of `Scorer.score`."""
        if isinstance(reviews, list | tuple) and products is None and options is None and all(map(_is_plain, reviews)):
            # There are no columns to recognise, which would take longer than scoring one review.
            return cls(list(map(_render_plain, reviews)), *_render_given(product, len(reviews)))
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
    reviews: Any, product: Product, products: Any, options: ReadOptions | None, roles: Collection[str]
) -> pa.Table:
    if isinstance(reviews, str | Mapping):
        raise InputError("Pass a list of reviews, even for one: [review]. For a file, pass its pathlib.Path.")
    if product is not None and products is not None:
        raise InputError("Pass either `product` or `products`, not both.")
    reviews = list(reviews) if isinstance(reviews, Iterator) else reviews
    if isinstance(reviews, Sized) and not len(reviews):
        return SCHEMA.empty_table()
    (file,) = open_reviews([reviews], products, options, roles)
    return pa.Table.from_batches(batch for _, batch in file.batches())


def _is_plain(review: Any) -> bool:
    if type(review) is not dict:
        return type(review) is str
    rating = review.get("rating")
    return (
        review.keys() <= _PLAIN_KEYS
        and type(review.get("text")) is str
        and isinstance(review.get("title"), str | None)
        and (rating is None or (type(rating) in (int, float) and 1 <= rating <= MOST_STARS))
    )


def _render_plain(review: str | dict[str, Any]) -> str:
    if isinstance(review, str):
        return render_review(plain_text(review))
    return render_review(plain_text(review["text"]), plain_text(review.get("title") or ""), review.get("rating"))


def _render_given(product: Product, reviews: int) -> tuple[list[str], np.ndarray]:
    if product is None or isinstance(product, Mapping | str):
        return [render_product(flatten_cell(product))], np.zeros(reviews, np.int64)
    if len(product) != reviews:
        raise InputError(f"`product` lists {len(product):,} products for {reviews:,} reviews; give one for each.")
    keys = list(map(to_json, product))
    distinct = dict(zip(keys, product, strict=True))
    numbers = {key: number for number, key in enumerate(distinct)}
    return [render_product(flatten_cell(each)) for each in distinct.values()], np.array([*map(numbers.get, keys)], int)
