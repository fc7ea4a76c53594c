"""Our order beside those that shops use now, judged on votes that no order has seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts.labels import Votes
from dataset_scripts.options import Label

from ..common.choices import Order
from ..ranking.flags import FLAGS, Flag
from ..ranking.groups import places_within, product_numbers
from ..ranking.mix import CRITICAL, MIDDLING, POSITIVE, sentiments
from ..ranking.ranker import Ranker
from ..ranking.scored import ScoredReviews
from .bootstrap import estimate, mean_of
from .titles import ANY_MIX, LONGEST, MOST_VOTES, NEWEST, OURS, SCORE_ONLY, STARS, WILSON

TOP, NDCG_DEPTH = 5, 10
_OUR_ORDERS = {OURS: Order.FAIR, ANY_MIX: Order.VOTES, SCORE_ONLY: Order.SCORE}
_SENTIMENTS = {"critical_share": CRITICAL, "middling_share": MIDDLING, "positive_share": POSITIVE}
_LEADS = {"our_ndcg_lead": "ndcg", "our_helpful_lead": "helpful_share"}
_VOTE_COLUMNS = ("helpful_votes", "unhelpful_votes", "other_votes")
_WILSON_Z = 1.96


def place_in_orders(reviews: pa.Table, scored: ScoredReviews, label: Label) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each review's place, from 0, in every order that these reviews allow; and whether our default flags it."""
    rankings = {name: Ranker(order).rank(scored) for name, order in _OUR_ORDERS.items()}
    votes = Votes.of(reviews, Label.SHARE if label is Label.COUNT else label)
    up, down = np.nan_to_num(votes.up), np.nan_to_num(votes.down)
    keys = {
        NEWEST: scored.numbers("date"),
        MOST_VOTES: up,
        WILSON: wilson_bound(up, up + down),
        LONGEST: pc.utf8_length(reviews["text"]).to_numpy(),
        STARS: scored.numbers("rating"),
    }
    ours = rankings[OURS]
    is_withheld = ours.flag_numbers == FLAGS.index(Flag.WITHHELD)  # no shop shows those, whatever its order
    lots = np.random.default_rng(0).random(len(reviews))  # for ties, since a file may be sorted by its votes
    places = {name: ranking.ranks - 1 for name, ranking in rankings.items()}
    places |= {
        name: places_within(ours.pages, is_withheld, -key, lots)
        for name, key in keys.items()
        if not np.isnan(key).all()
    }
    return places, (ours.flag_numbers > 0) & ~is_withheld


@dataclass(frozen=True)
class Orders:
    """The pages of products that have enough reviews to rank, and each review's place in every order."""

    ratings: np.ndarray
    products: np.ndarray
    held_out: Votes
    places: dict[str, np.ndarray]
    is_flagged: np.ndarray

    @classmethod
    def of(cls, reviews: pa.Table, scored: ScoredReviews, label: Label, min_reviews: int) -> "Orders":
        products = product_numbers(reviews)
        rows = np.flatnonzero(np.bincount(products)[products] >= min_reviews)
        seen, held_out = _halve_votes(reviews.drop_columns("metadata").take(rows))
        scored = scored.take(rows).with_votes(*(seen[name].to_numpy() for name in _VOTE_COLUMNS[:2]))
        votes = Votes.of(held_out, label)
        return cls(scored.numbers("rating"), product_numbers(seen), votes, *place_in_orders(seen, scored, label))

    def compare(self) -> dict[str, Any]:
        """Each order's means over products, and how far ours is ahead of it, with 95% intervals."""
        by_product = {name: self._measure(places) for name, places in self.places.items()}
        ours = by_product[OURS]
        orders = {
            name: {measure: _interval(values) for measure, values in measures.items()}
            | {lead: None if name == OURS else _interval(ours[of] - measures[of]) for lead, of in _LEADS.items()}
            for name, measures in by_product.items()
        }
        everything = self._measure(np.zeros(len(self.products), int), judged_places=False)
        votes = self.held_out
        judged, helpful = (
            np.bincount(self.products, rows) for rows in (votes.labelled, votes.labelled & votes.helpful)
        )
        return {
            "products": len(np.bincount(self.products)),
            # On any other product, every order has the same share of helpful reviews in its top five.
            "telling_products": int(((judged > TOP) & (helpful > 0) & (helpful < judged)).sum()),
            "reviews": len(self.products),
            "orders": orders,
            "all_reviews": {measure: _interval(values) for measure, values in everything.items() if measure != "ndcg"},
        }

    def _measure(self, places: np.ndarray, judged_places: bool = True) -> dict[str, np.ndarray]:
        """One value a product, NaN where it has none. Reviews without a held-out vote are passed over."""
        votes, judged = self.held_out, self.held_out.labelled
        gain = np.nan_to_num(np.log2(1 + votes.up) if votes.label is Label.COUNT else votes.share) * judged
        judged_place = places_within(self.products, ~judged, places) if judged_places else places
        top_rated = (places < TOP) & ~np.isnan(self.ratings)
        top_judged = (judged_place < TOP) & judged

        def discounted(place: np.ndarray) -> np.ndarray:
            return gain * (place < NDCG_DEPTH) / np.log2(place + 2)

        return {
            "ndcg": self._ratio(discounted(judged_place), discounted(places_within(self.products, -gain))),
            "helpful_share": self._ratio(top_judged & votes.helpful, top_judged),
            "flagged_share": self._ratio((places < TOP) & self.is_flagged, places < TOP),
            **{
                name: self._ratio(top_rated & (sentiments(self.ratings) == kind), top_rated)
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


def _halve_votes(reviews: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The reviews twice, with each vote in one table or the other by the toss of a coin."""
    rng, seen, held_out = np.random.default_rng(1), reviews, reviews
    for name in _VOTE_COLUMNS:
        at, counts = reviews.column_names.index(name), reviews[name]
        half = pa.array(rng.binomial(counts.fill_null(0).to_numpy(), 0.5), mask=counts.is_null().to_numpy())
        seen, held_out = seen.set_column(at, name, half), held_out.set_column(at, name, pc.subtract(counts, half))
    return seen, held_out


def _interval(values: np.ndarray) -> dict[str, float | None] | None:
    values = values[~np.isnan(values)]
    return estimate(mean_of(values), len(values))._asdict() if len(values) else None
