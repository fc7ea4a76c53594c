"""The arithmetic of the metrics. Each raises `Undefined` where the data gives it no value."""

import numpy as np

_CALIBRATION_BINS = 10


class Undefined(ValueError):
    """The message says why."""


class Aurocs:
    """The AUROC of each group of reviews. It sorts once, so that a bootstrap can weigh the reviews many times."""

    def __init__(self, scores: np.ndarray, helpful: np.ndarray, groups: np.ndarray | None = None) -> None:
        groups = np.zeros(len(scores), int) if groups is None else groups
        order = np.lexsort((scores, groups))
        self._helpful, self._level = helpful, np.empty(len(scores), int)  # a level is one score in one group
        self._level[order] = run_numbers(groups[order], scores[order])
        self._group_of_level = np.empty(self._level.max(initial=-1) + 1, int)
        self._group_of_level[self._level[order]] = run_numbers(groups[order])

    def each(self, weights: np.ndarray | float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """The AUROC and size of each group that has both classes."""
        wins, pairs, sizes = self.counts(weights)
        return wins[pairs > 0] / pairs[pairs > 0], sizes[pairs > 0]

    def counts(self, weights: np.ndarray | float = 1.0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each group's pairs that are in order, where a tie counts a half; all its pairs; and its size."""
        group = self._group_of_level
        positives = np.bincount(self._level, weights * self._helpful)
        negatives = np.bincount(self._level, weights * (1 - self._helpful))
        group_positives, group_negatives = np.bincount(group, positives), np.bincount(group, negatives)
        in_earlier_groups = (group_negatives.cumsum() - group_negatives)[group]
        wins = np.bincount(group, positives * (negatives.cumsum() - negatives / 2 - in_earlier_groups))
        return wins, group_positives * group_negatives, group_positives + group_negatives

    def pooled(self, weights: np.ndarray | float = 1.0) -> float:
        """For reviews that were given no groups."""
        areas, _ = self.each(weights)
        if not len(areas):
            raise Undefined("the reviews are all of one class" if len(self._level) else "no review has a label")
        return float(areas[0])


def auroc(scores: np.ndarray, helpful: np.ndarray) -> float:
    return Aurocs(scores, helpful).pooled()


def within_product_auroc(scores: np.ndarray, helpful: np.ndarray, products: np.ndarray) -> float:
    """The mean over products that have both classes, weighted by their numbers of reviews."""
    areas, sizes = Aurocs(scores, helpful, products).each()
    if not len(areas):
        raise Undefined("no product has reviews of both classes")
    return float(np.average(areas, weights=sizes))


def squared_correlation(scores: np.ndarray, shares: np.ndarray, weights: np.ndarray | None = None) -> float:
    """What the R²HP paper calls R². It ignores the scores' scale and offset. Weights are whole numbers."""
    counted = slice(None) if weights is None else weights > 0
    _require_spread(shares[counted], "vote share")
    _require_spread(scores[counted], "score")
    covariance = np.cov(scores, shares, fweights=weights)
    return float(covariance[0, 1] ** 2 / (covariance[0, 0] * covariance[1, 1]))


def determination(scores: np.ndarray, shares: np.ndarray) -> float:
    _require_spread(shares, "vote share")
    return float(1 - np.mean((scores - shares) ** 2) / np.var(shares))


def calibration_error(scores: np.ndarray, outcomes: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The expected gap between score and outcome, over ten bins of equal width."""
    if not len(scores):
        raise Undefined("no review has a label")
    bins = np.minimum(scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    weights = np.ones(len(scores)) if weights is None else weights
    return float(np.abs(np.bincount(bins, weights * (scores - outcomes))).sum() / weights.sum())


def run_numbers(*columns: np.ndarray) -> np.ndarray:
    """Numbers the runs of equal rows in sorted columns, from 0."""
    changes = np.zeros(len(columns[0]), bool)
    for column in columns:
        changes[1:] |= column[1:] != column[:-1]
    return changes.cumsum()


def _require_spread(values: np.ndarray, name: str) -> None:
    if not len(values) or values.min() == values.max():
        raise Undefined(f"every review has the same {name}" if len(values) else "no review has a label")
