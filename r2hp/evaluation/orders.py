"""Our order beside those that shops use now, judged on votes that no order has seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts.labels import Votes
from dataset_scripts.options import Label

from ..common.choices import Order
from ..ranking.groups import places_within, product_numbers
from ..ranking.mix import CRITICAL, MIDDLING, POSITIVE, sentiments
from ..ranking.ranker import Ranker
from ..ranking.scored import ScoredReviews
from .bootstrap import estimate, mean_of

OURS = "r2hp"
TOP, NDCG_DEPTH = 5, 10
MEASURES = {
    "ndcg": f"NDCG@{NDCG_DEPTH}",
    "helpful_share": "Helpful in top five",
    "critical_share": "1-2 stars in top five",
    "middling_share": "3 stars in top five",
    "positive_share": "4-5 stars in top five",
}
_SENTIMENTS = {"critical_share": CRITICAL, "middling_share": MIDDLING, "positive_share": POSITIVE}
_WILSON_Z = 1.96


@dataclass(frozen=True)
class Orders:
    """The reviews of products that have enough to rank, and each review's place in every order."""

    reviews: pa.Table
    products: np.ndarray
    held_out: Votes
    places: dict[str, np.ndarray]

    @classmethod
    def of(cls, reviews: pa.Table, scored: ScoredReviews, label: Label, min_reviews: int) -> "Orders":
        rng = np.random.default_rng(0)
        products = product_numbers(reviews)
        rows = rng.permutation(np.flatnonzero(np.bincount(products)[products] >= min_reviews))  # ties fall at random
        reviews, scored = reviews.take(rows), scored.take(rows)
        products = product_numbers(reviews)

        votes = Votes.of(reviews, label)
        up, down = (rng.binomial(np.nan_to_num(count).astype(int), 0.5) for count in (votes.up, votes.down))
        seen = scored.with_votes(up, down)

        ours = {OURS: Order.FAIR, "r2hp, any mix": Order.VOTES, "r2hp, score only": Order.SCORE}
        places = {name: Ranker(order).rank(seen).ranks - 1 for name, order in ours.items()}
        keys = {
            "newest": reviews["date"].cast(pa.int32()).to_numpy(),
            "most votes": up,
            "Wilson's bound": wilson_bound(up, up + down),
            "longest": pc.utf8_length(reviews["text"]).to_numpy(),
            "stars": reviews["rating"].to_numpy(),
        }
        places |= {name: places_within(products, -key) for name, key in keys.items() if not np.isnan(key).all()}
        return cls(reviews, products, Votes(label, votes.up - up, votes.down - down), places)

    def compare(self) -> dict[str, Any]:
        """Each order's mean over products with a 95% interval, and how far our NDCG is ahead of its own."""
        by_product = {name: self._measure(places) for name, places in self.places.items()}
        orders = {
            name: {measure: _interval(values) for measure, values in measures.items()}
            | {"our_ndcg_lead": None if name == OURS else _interval(by_product[OURS]["ndcg"] - measures["ndcg"])}
            for name, measures in by_product.items()
        }
        everything = self._measure(np.zeros(len(self.products), int), judged_places=False)
        overall = {measure: _interval(values) for measure, values in everything.items() if measure != "ndcg"}
        return {
            "products": len(np.bincount(self.products)),
            "reviews": len(self.products),
            "orders": orders,
            "all_reviews": overall,
        }

    def _measure(self, places: np.ndarray, judged_places: bool = True) -> dict[str, np.ndarray]:
        """One value a product, NaN where it has none. Reviews without a held-out vote are passed over."""
        votes, judged = self.held_out, self.held_out.labelled
        gain = np.nan_to_num(np.log2(1 + votes.up) if votes.label is Label.COUNT else votes.share) * judged
        judged_place = places_within(self.products, ~judged, places) if judged_places else places
        ratings = self.reviews["rating"].to_numpy()
        top_rated = (places < TOP) & ~np.isnan(ratings)
        top_judged = (judged_place < TOP) & judged

        def discounted(place: np.ndarray) -> np.ndarray:
            return gain * (place < NDCG_DEPTH) / np.log2(place + 2)

        return {
            "ndcg": self._ratio(discounted(judged_place), discounted(places_within(self.products, -gain))),
            "helpful_share": self._ratio(top_judged & votes.helpful, top_judged),
            **{
                name: self._ratio(top_rated & (sentiments(ratings) == kind), top_rated)
                for name, kind in _SENTIMENTS.items()
            },
        }

    def _ratio(self, part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.bincount(self.products, part) / np.bincount(self.products, whole)


def wilson_bound(up: np.ndarray, total: np.ndarray) -> np.ndarray:
    """The lower end of the 95% Wilson interval for the share of up-votes; 0 without votes."""
    spread = _WILSON_Z * np.sqrt(up * (total - up) / np.maximum(total, 1) + _WILSON_Z**2 / 4)
    return ((up + _WILSON_Z**2 / 2 - spread) / (total + _WILSON_Z**2)).round(12)


def verdict(lead: dict[str, float] | None) -> str:
    """Where our order stands. "level" means that the interval holds zero."""
    if not lead or lead["low"] is None:
        return ""
    return "ahead" if lead["low"] > 0 else "behind" if lead["high"] < 0 else "level"


def shown(interval: dict[str, float] | None, measure: str) -> str:
    if not interval:
        return "n/a"
    scale, digits, unit = (1, 3, "") if measure == "ndcg" else (100, 0, "%")
    margin = "" if interval["low"] is None else f" ±{scale * (interval['high'] - interval['low']) / 2:.{digits}f}"
    return f"{scale * interval['mean']:.{digits}f}{unit}{margin}"


def _interval(values: np.ndarray) -> dict[str, float | None] | None:
    values = values[~np.isnan(values)]
    return estimate(mean_of(values), len(values))._asdict() if len(values) else None
