"""An assessment as one HTML page that needs no other file."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..common.pages import render_page
from ..scoring.scored_files import product_name
from .assessment import Assessment
from .orders import MEASURES, OURS, TOP, Orders, shown, verdict
from .plots import OTHER_COLOUR, OUR_COLOUR, calibration_curve, data_url
from .titles import describe

_SAMPLE_PRODUCTS = 3


def render_report(assessment: Assessment, data: str, model: str) -> str:
    return render_page(
        "evaluation/report.html",
        data=data,
        model=model,
        assessment=assessment,
        metrics=describe(assessment.metrics),
        ranking=assessment.ranking,
        measures=MEASURES,
        ours=OURS,
        shown=shown,
        verdict=verdict,
        orders_plot=_orders_plot(assessment.ranking) if assessment.ranking["products"] else None,
        calibration_plot=_calibration_plot(assessment) if assessment.metrics["reviews"] else None,
        samples=_samples(assessment.orders),
    )


def _orders_plot(ranking: dict[str, Any]) -> str:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    names = list(ranking["orders"])
    for panel, measure in zip(figure.subplots(1, 3, sharey=True), MEASURES, strict=False):
        for row, name in enumerate(names):
            if value := ranking["orders"][name][measure]:
                colour = OUR_COLOUR if name.startswith(OURS) else OTHER_COLOUR
                panel.plot(value["mean"], row, "o", color=colour)
                panel.plot([value["low"], value["high"]], [row, row], color=colour)
        if overall := ranking["all_reviews"].get(measure):
            panel.axvline(overall["mean"], color="black", linestyle=":", linewidth=1)
            panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panel.set(title=MEASURES[measure], yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    return data_url(figure)


def _calibration_plot(assessment: Assessment) -> str:
    votes = assessment.votes[assessment.votes.labelled]
    scores = assessment.scores[assessment.votes.labelled]
    outcomes = votes.share if assessment.estimates_share else votes.helpful
    figure = Figure(figsize=(4, 3.6), layout="constrained")
    panel = figure.subplots()
    panel.plot([0, 1], [0, 1], color="black", linestyle=":", linewidth=1)
    panel.plot(*calibration_curve(scores, outcomes), "o-", color=OUR_COLOUR)
    panel.set(xlabel="Score", ylabel="Vote share" if assessment.estimates_share else "Share that was helpful")
    return data_url(figure)


def _samples(orders: Orders) -> list[dict[str, Any]]:
    """The top five of the products with most reviews, in our order and by most votes."""
    samples = []
    for product in np.argsort(-np.bincount(orders.products), kind="stable")[:_SAMPLE_PRODUCTS]:
        rows = np.flatnonzero(orders.products == product)
        tops = {
            name: orders.reviews.take(rows[np.argsort(orders.places[name][rows])[:TOP]]).to_pylist()
            for name in (OURS, "most votes")
        }
        samples.append({"name": product_name(tops[OURS][0]), "reviews": len(rows), "tops": tops})
    return samples
