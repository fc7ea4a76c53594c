"""Judges a checkpoint on reviews with votes: each of its outputs on what it estimates, and the order that it gives."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts.labels import Votes, choose_label
from dataset_scripts.options import Label
from dataset_scripts.preparing import FOR_TRAINING

from ..ranking.groups import product_numbers
from ..ranking.ranker import Ranker, Ranking
from ..ranking.scored import ScoredReviews
from ..scoring.scorer import Scorer
from .agreement import Agreements, Pairs
from .metrics import measure
from .orders import Orders
from .sample import Sample
from .statistics import calibration_error
from .titles import AGREEMENT_TITLES, TITLES

HELPFULNESS, APPROVAL = "helpfulness", "approval"
_FEWEST_COMPARED = 50  # reviews; the agreement of fewer is mostly chance


class Forecasts(NamedTuple):
    """An output, beside the outcome that it estimates."""

    outcome: str
    scores: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Assessment:
    sample: Sample
    scored: ScoredReviews
    shipped: Ranking  # as `rank` gives it, with every vote
    label: Label
    metrics: dict[str, Any]
    measured_on: dict[str, str]  # metric: output
    forecasts: dict[str, Forecasts]  # by output
    new_reviews: dict[str, Any] | None
    ranking: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        return {
            "split": str(self.sample.split),
            "left_out": self.sample.left_out,
            "cautions": self.sample.cautions,
            "label": str(self.label),
            **self.metrics,
            "measured_on": self.measured_on,
            "new_reviews": self.new_reviews,
            "flags": dict(self.shipped.flag_counts()),
            "ranking": self.ranking,
        }


def assess(scorer: Scorer, sample: Sample, label: Label, min_reviews: int) -> Assessment:
    """The outputs are measured on the rows that training would use, and the orders on whole pages."""
    scored = scorer.read_table(sample.pages)
    rows = np.flatnonzero(sample.pages[FOR_TRAINING].to_numpy())
    reviews, lengths = scored.columns.take(rows), pc.utf8_length(sample.pages["text"]).to_numpy()[rows]
    helpfulness, votes, agreements = scored.helpfulness[rows], Votes.of(reviews, label), Agreements(reviews)
    pairs = agreements.pairs["agreement"]

    is_general, estimates_share = (scorer.config.estimates == name for name in ("chance_ahead", "vote_share"))
    output = APPROVAL if is_general and scorer.has_approval and label is not Label.COUNT else HELPFULNESS
    scores = getattr(scored, output)[rows]
    metrics = agreements.added_to(measure(scores, votes, product_numbers(reviews), estimates_share), helpfulness)
    outcome = ("Vote share", votes.share) if estimates_share else ("Were helpful", votes.helpful)
    forecasts = {output: Forecasts(outcome[0], scores, np.nan_to_num(outcome[1]), votes.labelled * 1.0)}
    if is_general:  # its helpfulness estimates no label
        forecasts[HELPFULNESS] = Forecasts("Out-voted a comparable review", helpfulness, *pairs.standing())
    if is_general and output == HELPFULNESS:
        metrics = _with_calibration(metrics, forecasts[HELPFULNESS])

    return Assessment(
        sample=sample,
        scored=scored,
        shipped=Ranker().rank(scored),
        label=label,
        metrics=metrics,
        measured_on=dict.fromkeys(AGREEMENT_TITLES, HELPFULNESS) | dict.fromkeys(TITLES, output),
        forecasts=forecasts,
        new_reviews=_beside_length(pairs, helpfulness, lengths, product_numbers(reviews)),
        ranking={"min_reviews": min_reviews, **Orders.of(sample.pages, scored, label, min_reviews).compare()},
    )


def label_for(scorer: Scorer, table: pa.Table) -> Label:
    """The checkpoint's own, if the whole file's votes can give it."""
    return choose_label(table, trained_on=Label(scorer.config.label))


def _with_calibration(metrics: dict[str, Any], forecasts: Forecasts) -> dict[str, Any]:
    name = "calibration_error"
    if forecasts.weights.any():
        undefined = {metric: reason for metric, reason in metrics["undefined"].items() if metric != name}
        return metrics | {name: calibration_error(*forecasts[1:]), "undefined": undefined}
    return metrics | {name: None, "undefined": metrics["undefined"] | {name: metrics["undefined"]["agreement"]}}


def _beside_length(
    pairs: Pairs, helpfulness: np.ndarray, lengths: np.ndarray, products: np.ndarray
) -> dict[str, Any] | None:
    """How well reviews are ordered when their votes are hidden, as a new review's are."""
    is_compared = pairs.standing().weights > 0
    if is_compared.sum() < _FEWEST_COMPARED or not (lead := pairs.lead(helpfulness, over=lengths)):
        return None
    return {
        "products": len(np.unique(products[is_compared])),
        "agreement": pairs.agreement(helpfulness),
        "length_agreement": pairs.agreement(lengths),
        "lead": lead._asdict(),
    }
