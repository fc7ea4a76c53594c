"""Each protocol's figures, as means over seeds, from the runs' scores."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import ttest_rel
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from ..common.choices import ProtocolName, Task
from ..evaluation import bootstrap, statistics
from ..ranking.groups import product_numbers
from .running import Run

Figures = dict[str, float | None]
OTHER_CATEGORIES = "(smaller categories)"
_SMALLEST_CATEGORY, _MOST_CATEGORIES = 100, 20
_RESAMPLES = 200  # for each seed


def measure_runs(runs: list[Run], protocol: ProtocolName) -> list[dict[str, Any]]:
    """A record for each system, experiment and test set. The paper's own model is the reference of the t-tests."""
    by_seed: dict[tuple[str, str, str], list[tuple[Run, np.ndarray]]] = defaultdict(list)
    for run in runs:
        categories = run.experiment.sample.part("test")["category"].to_numpy()
        tests = {"test": np.full(len(categories), True)}
        if protocol == ProtocolName.MTNL:
            tests = {domain: categories == domain for domain in sorted(set(categories))}
        for test, rows in tests.items():
            by_seed[run.experiment.name, test, run.system.name].append((run, rows))

    figures_of = _r2hp_figures if protocol == ProtocolName.R2HP else _mtnl_figures
    figures = {key: [figures_of(run, rows) for run, rows in each] for key, each in by_seed.items()}
    records = []
    for (experiment, test, system), each in by_seed.items():
        seeds, reference = figures[experiment, test, system], figures.get((experiment, test, str(protocol)))
        records.append(
            {
                "experiment": experiment,
                "test": test,
                "system": system,
                "mean": {name: _mean([seed[name] for seed in seeds]) for name in seeds[0]},
                "interval": _interval(each),
                "p_values": {name: _p_value(seeds, reference, name) for name in seeds[0]} if reference else {},
                "seeds": seeds,
                "seconds": float(np.mean([run.seconds for run, _ in each])),
            }
        )
    return records


def category_groups(categories: np.ndarray) -> dict[str, np.ndarray]:
    """The rows of each category, largest first. Those too small to measure are pooled."""
    large = [name for name, size in Counter(categories).most_common(_MOST_CATEGORIES) if size >= _SMALLEST_CATEGORY]
    groups = {name: categories == name for name in large}
    rest = ~np.any([np.full(len(categories), False), *groups.values()], axis=0)
    return groups | ({OTHER_CATEGORIES: rest} if rest.any() else {})


def _r2hp_figures(run: Run, _: np.ndarray) -> Figures:
    """The paper's micro average weighs each category's figure by its size; it is not the pooled figure."""
    task, sample = run.experiment.task, run.experiment.sample
    test, targets = sample.part("test"), sample.targets("test", task)
    metric = statistics.squared_correlation if task == Task.REGRESSION else statistics.auroc
    groups = category_groups(test["category"].to_numpy())
    each = {name: _defined(metric, run.scores[rows], targets[rows]) for name, rows in groups.items()}
    values, sizes = np.reshape([(v, groups[name].sum()) for name, v in each.items() if v is not None], (-1, 2)).T
    figures: Figures = {
        "pooled": _defined(metric, run.scores, targets),
        "micro": float(np.average(values, weights=sizes)) if len(values) else None,
        "macro": float(values.mean()) if len(values) else None,
    }
    if task == Task.REGRESSION:
        figures["determination"] = _defined(statistics.determination, run.scores, targets)
    else:
        figures["within_product"] = _defined(
            statistics.within_product_auroc, run.scores, targets, product_numbers(test)
        )
    return figures | {f"category: {name}": value for name, value in each.items()}


def _mtnl_figures(run: Run, rows: np.ndarray) -> Figures:
    helpful, scores = run.experiment.sample.targets("test", Task.IDENTIFICATION)[rows], run.scores[rows]
    precision, recall, f1, _ = precision_recall_fscore_support(
        helpful, scores > 0.5, average="binary", zero_division=np.nan
    )
    figures = {"f1": f1, "precision": precision, "recall": recall, "accuracy": accuracy_score(helpful, scores > 0.5)}
    figures["auc"] = statistics.auroc(scores, helpful)
    return {name: None if np.isnan(value) else float(value) for name, value in figures.items()}


def _interval(runs: list[tuple[Run, np.ndarray]]) -> list[float] | None:
    """95%, for the pooled AUROC or squared correlation, from resampling test products in each seed's run."""
    return bootstrap.interval(np.concatenate([_resample(run, rows) for run, rows in runs]))


def _resample(run: Run, rows: np.ndarray) -> np.ndarray:
    sample, task = run.experiment.sample, run.experiment.task
    products = product_numbers(sample.part("test").select(["product_id"]).filter(rows))
    scores, targets = run.scores[rows], sample.targets("test", task)[rows]
    metric: bootstrap.Statistic = partial(statistics.squared_correlation, scores, targets)
    if task != Task.REGRESSION:
        metric = statistics.Aurocs(scores, targets).pooled
    return bootstrap.resample(
        lambda weights: metric(weights[products]), products.max() + 1, _RESAMPLES, run.experiment.seed
    )


def _p_value(ours: list[Figures], reference: list[Figures], name: str) -> float | None:
    """Of a paired t-test across seeds."""
    first, second = (np.array([seed[name] for seed in seeds], float) for seeds in (ours, reference))
    return float(ttest_rel(first, second).pvalue) if np.ptp(first - second) > 1e-9 else None


def _defined(metric: Callable[..., float], *arrays: np.ndarray) -> float | None:
    try:
        return metric(*arrays)
    except statistics.Undefined:
        return None


def _mean(values: list[float | None]) -> float | None:
    return None if None in values else float(np.mean(np.array(values)))
