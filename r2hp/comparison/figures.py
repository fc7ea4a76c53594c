"""Each protocol's figures for one run, as functions of how many times each test review counts."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from ..common.choices import Task
from ..evaluation import statistics

Figure = Callable[[np.ndarray], float]  # raises `statistics.Undefined` where it has no value
OTHER_CATEGORIES = "(smaller categories)"
_SMALLEST_CATEGORY, _MOST_CATEGORIES = 100, 20
_HELPFUL_ABOVE = 0.5


def category_groups(categories: np.ndarray) -> dict[str, np.ndarray]:
    """The rows of each category, largest first. Those too small to measure are pooled."""
    large = [name for name, size in Counter(categories).most_common(_MOST_CATEGORIES) if size >= _SMALLEST_CATEGORY]
    groups = {name: categories == name for name in large}
    rest = ~np.any([np.full(len(categories), False), *groups.values()], axis=0)
    return groups | ({OTHER_CATEGORIES: rest} if rest.any() else {})


def r2hp_figures(
    scores: np.ndarray, targets: np.ndarray, task: Task, categories: np.ndarray, products: np.ndarray
) -> dict[str, Figure]:
    """The paper's micro average weighs each category's figure by its size; it is not the pooled figure."""

    def metric_of(rows: np.ndarray) -> Figure:
        metric: Figure = partial(statistics.squared_correlation, scores[rows], targets[rows])
        if task != Task.REGRESSION:
            metric = statistics.Aurocs(scores[rows], targets[rows]).pooled
        return lambda weights: metric(weights[rows])

    groups = {name: np.flatnonzero(rows) for name, rows in category_groups(categories).items()}
    by_category = {name: metric_of(rows) for name, rows in groups.items()}

    def over_categories(weights: np.ndarray, by_size: bool) -> float:
        values, sizes = [], []
        for name, metric in by_category.items():
            with suppress(statistics.Undefined):
                values.append(metric(weights))
                sizes.append(weights[groups[name]].sum() if by_size else 1)
        return _average(np.array(values), np.array(sizes))

    figures: dict[str, Figure] = {
        "pooled": metric_of(np.arange(len(scores))),
        "micro": partial(over_categories, by_size=True),
        "macro": partial(over_categories, by_size=False),
    }
    if task == Task.REGRESSION:
        figures["determination"] = lambda times: statistics.determination(scores.repeat(times), targets.repeat(times))
    else:
        within_products = statistics.Aurocs(scores, targets, products)
        figures["within_product"] = lambda weights: _average(*within_products.each(weights))
    return figures | {f"category: {name}": metric for name, metric in by_category.items()}


def mtnl_figures(scores: np.ndarray, helpful: np.ndarray) -> dict[str, Figure]:
    predicted, actual = (scores > _HELPFUL_ABOVE).astype(int), helpful.astype(int)
    hits = predicted * actual
    return {
        "f1": partial(_ratio, 2 * hits, predicted + actual),
        "precision": partial(_ratio, hits, predicted),
        "recall": partial(_ratio, hits, actual),
        "accuracy": partial(_average, predicted == actual),
        "auc": statistics.Aurocs(scores, helpful).pooled,
    }


def _average(values: np.ndarray, weights: np.ndarray) -> float:
    return _ratio(values, np.ones(len(values)), weights)


def _ratio(numerators: np.ndarray, denominators: np.ndarray, weights: np.ndarray) -> float:
    if not (total := denominators @ weights):
        raise statistics.Undefined("no review counts towards it")
    return float(numerators @ weights / total)
