"""Like-for-like agreement: of two comparable reviews, does the one that did better have the higher score?

Reviews are comparable if they share a product, a band of ratings and a calendar year, so neither stars nor age can
raise the figure. Each pair whose outcomes differ weighs 1 / (its group's size - 1), and a tied score counts a half.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts.labels import Votes, has_down_votes
from dataset_scripts.options import Label

from ..ranking.groups import combined, places_within, product_numbers
from ..ranking.mix import sentiments
from .bootstrap import Estimate, estimate
from .statistics import Aurocs, Undefined


def comparable_groups(reviews: pa.Table) -> np.ndarray:
    """A missing rating or date is a band or year of its own."""
    ratings = reviews["rating"].to_numpy()
    bands = np.where(np.isnan(ratings), 0, 1 + sentiments(ratings))
    return combined(product_numbers(reviews), bands, pc.year(reviews["date"]).fill_null(0).to_numpy())


class Standing(NamedTuple):
    """How each review did against the comparable ones that did not tie with it."""

    ahead: np.ndarray  # the share of them that it beat
    weights: np.ndarray  # their share of all the comparable ones; 0 if there are none


class Pairs:
    """The comparable pairs of a table's reviews. A review whose outcome is NaN is in none."""

    def __init__(self, reviews: pa.Table, outcomes: np.ndarray) -> None:
        self._size, self._rows = len(reviews), np.flatnonzero(~np.isnan(outcomes))
        self._groups = combined(comparable_groups(reviews)[self._rows])
        self._levels = np.unique(outcomes[self._rows], return_inverse=True)[1]
        self._others = np.bincount(self._groups)[self._groups] - 1
        self._products = combined(product_numbers(reviews)[self._rows])

    @classmethod
    def by_up_votes(cls, reviews: pa.Table) -> "Pairs":
        return cls(reviews, Votes.of(reviews, Label.COUNT).up)

    @classmethod
    def by_share(cls, reviews: pa.Table) -> "Pairs":
        votes = Votes.of(reviews, Label.SHARE)
        return cls(reviews, np.where(votes.labelled & has_down_votes(reviews), votes.helpful, np.nan))

    def agreement(self, scores: np.ndarray) -> float:
        agreeing, pairs = self._by_product(scores)
        if not len(pairs):
            raise Undefined("no two comparable reviews differ in their votes")
        return float(agreeing.sum() / pairs.sum())

    def lead(self, scores: np.ndarray, over: np.ndarray) -> Estimate | None:
        """How far one score's agreement is above another's, with its interval over products."""
        (ours, pairs), (theirs, _) = self._by_product(scores), self._by_product(over)
        if not len(pairs):
            return None
        return estimate(lambda drawn: drawn @ (ours - theirs) / (drawn @ pairs), len(pairs))

    def standing(self) -> Standing:
        ties = combined(self._groups, self._levels)
        below = places_within(self._groups, self._levels) - places_within(ties)
        differing = self._others + 1 - np.bincount(ties)[ties]
        ahead, weights = np.zeros((2, self._size))
        ahead[self._rows], weights[self._rows] = below / differing.clip(1), differing / self._others.clip(1)
        return Standing(ahead, weights)

    def _by_product(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weight of the pairs that are in order, and of all pairs, for each product that has any.

        Two outcomes differ first at exactly one binary digit, so one AUROC for each digit counts every pair once.
        """
        totals = np.zeros((2, self._products.max(initial=-1) + 1))
        for digit in range(int(self._levels.max(initial=0)).bit_length()):
            alike = combined(self._groups, self._levels >> (digit + 1))
            member = np.unique(alike, return_index=True)[1]
            wins, pairs, _ = Aurocs(scores[self._rows], (self._levels >> digit) & 1, alike).counts()
            for total, counts in zip(totals, (wins, pairs), strict=True):
                np.add.at(total, self._products[member], counts / self._others[member].clip(1))
        return totals[0, totals[1] > 0], totals[1, totals[1] > 0]


class Agreements:
    """Both outcomes of one table, under the names that `titles.AGREEMENT_TITLES` has."""

    def __init__(self, reviews: pa.Table) -> None:
        self.pairs = {"agreement": Pairs.by_up_votes(reviews), "share_agreement": Pairs.by_share(reviews)}

    def added_to(self, metrics: dict[str, Any], scores: np.ndarray) -> dict[str, Any]:
        figures: dict[str, float | None] = {}
        undefined = dict(metrics["undefined"])
        for name, pairs in self.pairs.items():
            try:
                figures[name] = pairs.agreement(scores)
            except Undefined as reason:
                figures[name], undefined[name] = None, str(reason)
        return figures | metrics | {"undefined": undefined}
