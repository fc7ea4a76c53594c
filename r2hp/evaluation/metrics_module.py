"""The helpfulness metrics as one `evaluate` module, which needs no network. Importing it loads torch."""

from typing import Any

import datasets
import evaluate

# `evaluate.load` runs a copy of this file, outside the package.
from r2hp.evaluation.metrics import compute_metrics
from r2hp.evaluation.titles import TITLES


class HelpfulnessMetrics(evaluate.Metric):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"keep_in_memory": "num_process" not in kwargs, **kwargs})

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=", ".join(TITLES.values()),
            citation="",
            inputs_description="predictions: scores; references: 0 or 1; shares: vote shares; products: ids.",
            features=datasets.Features(
                predictions=datasets.Value("float64"),
                references=datasets.Value("int8"),
                shares=datasets.Value("float64"),
                products=datasets.Value("string"),
            ),
        )

    def _compute(self, **columns: Any) -> dict[str, Any]:
        return compute_metrics(**columns)
