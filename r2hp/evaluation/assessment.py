"""Judges a checkpoint on a table of reviews with votes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts import InputError
from dataset_scripts.labels import Votes, choose_label
from dataset_scripts.options import Label

from ..ranking.groups import product_numbers
from ..scoring.scorer import Scorer
from .agreement import Agreements
from .metrics import measure
from .orders import Orders


@dataclass(frozen=True)
class Assessment:
    split: str
    scores: np.ndarray  # those that estimate the label: the approval, where there are down-votes
    votes: Votes
    metrics: dict[str, Any]
    orders: Orders
    ranking: dict[str, Any]
    estimates_share: bool

    def as_json(self) -> dict[str, Any]:
        return {"split": self.split, "label": str(self.votes.label), **self.metrics, "ranking": self.ranking}


def assess(scorer: Scorer, table: pa.Table, split: str, label: Label | None, min_reviews: int) -> Assessment:
    """`split` may be "all". Without a `label`, the checkpoint's own is used if these votes can give it."""
    label = label or choose_label(table, trained_on=Label(scorer.config.label))
    reviews = table if split == "all" else table.filter(pc.field("split") == split)
    if not len(reviews):
        raise InputError(f"No review is in the {split} split. Pass --split all to evaluate on every review.")
    scored, votes = scorer.read_table(reviews), Votes.of(reviews, label)
    scores = scored.helpfulness if label is Label.COUNT or not scorer.has_approval else scored.approval
    estimates_share = scorer.config.estimates == "vote_share"
    metrics = measure(scores, votes, product_numbers(reviews), estimates_share)
    metrics = Agreements(reviews).added_to(metrics, scored.helpfulness)
    orders = Orders.of(reviews, scored, label, min_reviews)
    ranking = {"min_reviews": min_reviews, **orders.compare()}
    return Assessment(split, scores, votes, metrics, orders, ranking, estimates_share)
