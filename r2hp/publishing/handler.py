"""The handler for a Hugging Face Inference Endpoint. It is copied beside a checkpoint, and needs no r2hp.

It runs on the libraries that the endpoint's container pins, so the repository must have no requirements.txt.

A request is `{"inputs": REVIEW}` or `{"inputs": [REVIEW, ...]}`, and may have a `product` for all of them.
A review is a text, or an object with `text` and optionally `title`, `rating` and `product`.
The answer is a list with one `{"label": "helpful", "score": ...}` for each review.
"""

import runpy
from pathlib import Path
from typing import Any

from transformers import pipeline

MOST_REVIEWS, MOST_CHARACTERS = 10_000, 1_000_000
_REVIEW_KEYS = ("text", "title", "rating", "product")


class EndpointHandler:
    """A bad request raises ValueError, which the endpoint returns with status 400."""

    def __init__(self, path: str = ".") -> None:
        self._classify = pipeline("text-classification", model=path, trust_remote_code=True)
        markup, flattening, self._rendering = (
            runpy.run_path(str(Path(path, f"{name}.py"))) for name in ("markup", "flattening", "rendering")
        )
        self._plain = lambda text: markup["plain_text"](flattening["encodable"](text))
        self._flattener = flattening["Flattener"](markup["plain_text"])

    def __call__(self, data: Any) -> list[dict[str, Any]]:
        if not isinstance(data, dict) or "inputs" not in data:
            raise ValueError('The request must be an object with "inputs": a review, or a list of reviews.')
        reviews = data["inputs"] if isinstance(data["inputs"], list) else [data["inputs"]]
        if len(reviews) > MOST_REVIEWS:
            raise ValueError(f"A request may have {MOST_REVIEWS:,} reviews, and this one has {len(reviews):,}.")
        if not isinstance(parameters := data.get("parameters") or {}, dict):
            raise ValueError('"parameters" must be an object, which may hold a "product".')
        product = data.get("product") or parameters.get("product")
        pairs = []
        for number, review in enumerate(reviews, 1):
            try:
                pairs.append(self._pair(review, product))
            except ValueError as error:
                raise ValueError(f"Review {number}: {error}") from None
        return self._classify(pairs, batch_size=64) if pairs else []

    def _pair(self, review: Any, shared_product: Any) -> dict[str, str]:
        review = {"text": review} if isinstance(review, str) else review
        if not isinstance(review, dict) or not isinstance(review.get("text"), str):
            raise ValueError('a review must be a text, or an object whose "text" is one.')
        if unknown := [key for key in review if key not in _REVIEW_KEYS]:
            raise ValueError(f"{unknown[0]!r:.40} is not one of {', '.join(_REVIEW_KEYS)}.")
        title, rating, product = review.get("title") or "", review.get("rating"), review.get("product", shared_product)
        if not isinstance(title, str):
            raise ValueError('"title" must be a text.')
        if rating is not None and (type(rating) not in (int, float) or not 1 <= rating <= 5):
            raise ValueError(f'"rating" must be a number from 1 to 5, not {rating!r:.40}.')
        if not isinstance(product, dict | None):
            raise ValueError('"product" must be an object, such as {"title": "Kettle"}.')
        pair = {
            "text": self._rendering["render_review"](self._plain(review["text"]), self._plain(title), rating),
            "text_pair": self._rendering["render_product"](self._flattener.product(product)),
        }
        if sum(map(len, pair.values())) > MOST_CHARACTERS:
            raise ValueError(f"it is over the limit of {MOST_CHARACTERS:,} characters.")
        return pair
