"""The helpfulness metrics."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dataset_scripts.labels import Votes
from dataset_scripts.options import Label

from . import statistics
from .titles import TITLES


def compute_metrics(
    predictions: Sequence[float],
    references: Sequence[int],
    shares: Sequence[float],
    products: Sequence[str],
    estimates_share: bool = False,
) -> dict[str, Any]:
    """A metric that is undefined on the data is None, and `undefined` holds the reason."""
    scores, helpful, share = (np.array(list(column), float) for column in (predictions, references, shares))
    if not np.isfinite(scores).all():
        raise ValueError("Every prediction must be a finite number.")
    numbers: dict[str, int] = {}
    product = np.array([numbers.setdefault(name, len(numbers)) for name in products], int)
    formulas: dict[str, Callable[[], float]] = {
        "auroc": lambda: statistics.auroc(scores, helpful),
        "within_product_auroc": lambda: statistics.within_product_auroc(scores, helpful, product),
        "squared_correlation": lambda: statistics.squared_correlation(scores, share),
        "determination": lambda: statistics.determination(scores, share),
        "calibration_error": lambda: statistics.calibration_error(scores, share if estimates_share else helpful),
    }
    results: dict[str, Any] = {"reviews": len(scores), "products": len(numbers)}
    undefined = {}
    for name, formula in formulas.items():
        try:
            results[name] = formula()
        except statistics.Undefined as reason:
            results[name], undefined[name] = None, str(reason)
    return results | {"undefined": undefined}


def measure(
    scores: np.ndarray,
    votes: Votes,
    products: np.ndarray,
    estimates_share: bool = False,
    compute: Callable[..., dict[str, Any]] = compute_metrics,
) -> dict[str, Any]:
    """The metrics over the reviews that have a label."""
    rows = votes.labelled
    if not rows.any():
        return {
            "reviews": 0,
            "products": 0,
            **dict.fromkeys(TITLES),
            "undefined": dict.fromkeys(TITLES, "no review has a label"),
        }
    results = compute(
        predictions=scores[rows].tolist(),
        references=votes.helpful[rows].astype(int).tolist(),
        shares=votes.share[rows].tolist(),
        products=list(map(str, products[rows].tolist())),
        estimates_share=estimates_share,
    )
    if votes.label is Label.COUNT:
        for name in ("squared_correlation", "determination"):
            results[name], results["undefined"][name] = None, "without down-votes there is no vote share"
    return results
