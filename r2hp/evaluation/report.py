"""An assessment as one HTML page that needs no other file."""

from typing import Any

import numpy as np

from ..common.pages import render_page
from ..ranking.flags import FLAGS
from ..scoring.scored_files import product_name
from .assessment import Assessment, Forecasts
from .findings import Findings, metrics_by_output, shown
from .orders import TOP, place_in_orders
from .titles import MOST_VOTES, ORDERS, OURS

_SAMPLE_PRODUCTS, _EXAMPLES_OF_A_FLAG = 3, 3
_SCORE_BANDS, _FEWEST_IN_BAND = 5, 20


def render_report(assessment: Assessment, findings: Findings, current: str | None, data: str, model: str) -> str:
    return render_page(
        "evaluation/report.html",
        data=data,
        model=model,
        assessment=assessment,
        findings=findings,
        ranking=assessment.ranking,
        orders=orders_shown(assessment, findings, current),
        meanings=ORDERS,
        ours=OURS,
        current=current,
        shown=shown,
        metrics=metrics_by_output(assessment),
        calibration={output: _bands(forecasts) for output, forecasts in assessment.forecasts.items()},
        flagged=_flagged(assessment),
        samples=_samples(assessment, current or MOST_VOTES),
    )


def orders_shown(assessment: Assessment, findings: Findings, current: str | None) -> dict[str, Any]:
    """The user's own order, then ours, then the others that have an answer."""
    orders = assessment.ranking["orders"]
    names = [current, *(name for name in orders if name.startswith(OURS)), *(each.order for each in findings.answers)]
    return {name: orders[name] for name in names if name in orders and name} if findings.answers else {}


def _bands(forecasts: Forecasts) -> list[tuple[float, float]]:
    """The mean score and outcome of each fifth of the reviews, if there are enough of them."""
    _, scores, outcomes, weights = forecasts
    rows = np.flatnonzero(weights)
    if len(rows) < _SCORE_BANDS * _FEWEST_IN_BAND:
        return []
    return [
        (np.average(scores[band], weights=weights[band]), np.average(outcomes[band], weights=weights[band]))
        for band in np.array_split(rows[np.argsort(-scores[rows])], _SCORE_BANDS)
    ]


def _flagged(assessment: Assessment) -> list[dict[str, Any]]:
    """The examples are drawn by lot, so that they show the mistakes too."""
    rng, kinds = np.random.default_rng(0), []
    for flag, count in assessment.shipped.flag_counts().most_common():
        rows = rng.permutation(np.flatnonzero(assessment.shipped.flag_numbers == FLAGS.index(flag)))
        reviews = assessment.sample.pages.take(rows[:_EXAMPLES_OF_A_FLAG]).to_pylist()
        kinds.append({"flag": flag, "count": count, "examples": [(product_name(each), each) for each in reviews]})
    return kinds


def _samples(assessment: Assessment, rival: str) -> list[dict[str, Any]]:
    """The top five of the products with most reviews, with every vote counted, in the rival's order and in ours."""
    products, samples = assessment.shipped.pages, []
    for product in np.argsort(-np.bincount(products), kind="stable")[:_SAMPLE_PRODUCTS]:
        rows = np.flatnonzero(products == product)
        page = assessment.sample.pages.take(rows).append_column("flag", assessment.shipped.flags.take(rows))
        places, _ = place_in_orders(page, assessment.scored.take(rows), assessment.label)
        tops = {name: page.take(np.argsort(places[name])[:TOP]).to_pylist() for name in (rival, OURS) if name in places}
        name = product_name(tops[OURS][0])
        tops[OURS] = [review for review in tops[OURS] if not review["flag"]]  # as `rank --top` leaves them out
        samples.append({"name": name, "reviews": len(rows), "tops": tops})
    return samples
