"""Each system's figures as means over seeds, and a paired bootstrap over test products to compare them."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ..common.choices import ProtocolName
from ..evaluation import bootstrap, statistics
from ..ranking.groups import product_numbers
from .figures import mtnl_figures, r2hp_figures
from .running import Run

_RESAMPLED = ("pooled", "micro", "within_product", "auc", "f1")  # the first that a protocol has is its main figure
_OUR_BEST = "r2hp-best"


def measure_runs(runs: list[Run], protocol: ProtocolName) -> list[dict[str, Any]]:
    """A record for each system, experiment and test set, with the leads of the paper's model and our best over it."""
    by_test: dict[tuple[str, str], dict[str, list[tuple[Run, np.ndarray]]]] = defaultdict(lambda: defaultdict(list))
    for run in sorted(runs, key=lambda run: run.experiment.seed):
        categories = run.experiment.sample.part("test")["category"].to_numpy()
        tests = {"test": np.full(len(categories), True)}
        if protocol == ProtocolName.MTNL:
            tests = {domain: categories == domain for domain in sorted(set(categories))}
        for test, rows in tests.items():
            by_test[run.experiment.name, test][run.system.name].append((run, rows))

    records = []
    for (experiment, test), systems in by_test.items():
        measured = {system: _Measured(seeds, protocol) for system, seeds in systems.items()}
        references = [name for name in (str(protocol), _OUR_BEST) if name in measured]
        for system, own in measured.items():
            records.append(
                {
                    "experiment": experiment,
                    "test": test,
                    "system": system,
                    "products": own.products,
                    "mean": own.mean,
                    "spread": {name: _spread([seed[name] for seed in own.seeds]) for name in own.mean},
                    "interval": bootstrap.interval(next(iter(own.draws.values()))),
                    "leads": {name: measured[name].leads_over(own) for name in references if name != system},
                    "seeds": own.seeds,
                    "seconds": float(np.mean([run.seconds for run, _ in systems[system]])),
                }
            )
    return records


class _Measured:
    """One system on one test set. Every system has the same samples, and so gets the same draws of products."""

    def __init__(self, runs: list[tuple[Run, np.ndarray]], protocol: ProtocolName) -> None:
        tests = [
            run.experiment.sample.part("test").select(["corpus", "product_id", "category"]).filter(rows)
            for run, rows in runs
        ]
        # Seeds may sample other reviews of a product, so products are numbered, and drawn, for all seeds at once.
        numbers = product_numbers(pa.concat_tables(tests))
        self.products = int(numbers.max()) + 1
        self._product_of_review = np.split(numbers, np.cumsum([len(test) for test in tests])[:-1])
        self._figures = []
        for (run, rows), test, products in zip(runs, tests, self._product_of_review, strict=True):
            task = run.experiment.task
            scores, targets = run.scores[rows], run.experiment.sample.targets("test", task)[rows]
            self._figures.append(
                mtnl_figures(scores, targets)
                if protocol == ProtocolName.MTNL
                else r2hp_figures(scores, targets, task, test["category"].to_numpy(), products)
            )
        self.seeds = [
            {name: _defined(figure, np.ones(len(test), int)) for name, figure in figures.items()}
            for figures, test in zip(self._figures, tests, strict=True)
        ]
        self.mean = {name: _mean([seed[name] for seed in self.seeds]) for name in self.seeds[0]}
        self.draws = {
            name: bootstrap.resample(partial(self._mean_over_seeds, name), self.products)
            for name in _RESAMPLED
            if name in self.mean
        }

    def leads_over(self, other: "_Measured") -> dict[str, dict[str, Any]]:
        leads = {}
        for name, draws in self.draws.items():
            ours, theirs, gaps = self.mean[name], other.mean[name], draws - other.draws[name]
            leads[name] = {
                "mean": None if ours is None or theirs is None else ours - theirs,
                "interval": bootstrap.interval(gaps),
                "p": _p_value(gaps[np.isfinite(gaps)]),
            }
        return leads

    def _mean_over_seeds(self, name: str, times_drawn: np.ndarray) -> float:
        seeds = zip(self._figures, self._product_of_review, strict=True)
        return sum(figures[name](times_drawn[products]) for figures, products in seeds) / len(self._figures)


def _p_value(gaps: np.ndarray) -> float | None:
    """Two-sided. The observed gap counts as one more draw, since a finite number of draws cannot show a p of 0."""
    rarer_side = int(min((gaps <= 0).sum(), (gaps >= 0).sum()))
    return min(1.0, 2 * (rarer_side + 1) / (len(gaps) + 1)) if len(gaps) else None


def _defined(figure: bootstrap.Statistic, weights: np.ndarray) -> float | None:
    try:
        return figure(weights)
    except statistics.Undefined:
        return None


def _mean(values: list[float | None]) -> float | None:
    return None if None in values else float(np.mean(np.array(values)))


def _spread(values: list[float | None]) -> float | None:
    """The standard deviation over seeds."""
    return None if None in values or len(values) < 2 else float(np.std(np.array(values), ddof=1))
