"""95% intervals from resampling products. Reviews of one product are alike, so they are drawn together."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .statistics import Undefined

# From how many times each product was drawn to a figure. Index those weights by product for each review's.
Statistic = Callable[[np.ndarray], float]
_RESAMPLES = 1_000
_RESAMPLES_AT_ONCE = 20  # memory grows with this times the products
_TAILS = (0.025, 0.975)


class Estimate(NamedTuple):
    mean: float  # the statistic on the products as they are
    low: float | None  # None where there are too few products to resample
    high: float | None


def estimate(statistic: Statistic, products: int, baseline: Statistic | None = None) -> Estimate:
    """The statistic with its interval; or, given a baseline, its lead over that on the same draws."""

    def lead(weights: np.ndarray) -> float:
        return float(statistic(weights) - (baseline(weights) if baseline else 0))

    low, high = interval(resample(lead, products)) or (None, None)
    return Estimate(lead(np.ones(products, int)), low, high)


def mean_of(values: np.ndarray, sizes: np.ndarray | float = 1.0) -> Statistic:
    """The mean of one value for each product, weighted by the products' sizes."""
    return lambda weights: np.average(values, weights=weights * sizes)


def resample(statistic: Statistic, products: int, resamples: int = _RESAMPLES, seed: int = 0) -> np.ndarray:
    """The statistic on each draw of the products, and NaN on those where it is undefined."""
    from scipy.stats import bootstrap  # slow to import, and most training runs need no interval

    def on_draw(drawn: np.ndarray) -> float:
        try:
            return statistic(np.bincount(drawn, minlength=products))
        except Undefined:
            return np.nan

    if products < 2:
        return np.zeros(0)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # about the NaNs, which `interval` drops
        return bootstrap(
            [np.arange(products)],
            on_draw,
            n_resamples=resamples,
            batch=_RESAMPLES_AT_ONCE,
            vectorized=False,
            method="percentile",
            rng=np.random.default_rng(seed),
        ).bootstrap_distribution


def interval(draws: np.ndarray) -> list[float] | None:
    return np.nanquantile(draws, _TAILS).tolist() if np.isfinite(draws).any() else None
