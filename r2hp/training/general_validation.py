"""Measures and calibrates each of the general model's two outputs on what it estimates."""

from typing import Any

import numpy as np
import torch
from accelerate import Accelerator

from dataset_scripts.options import Label
from modeling_r2hp import HelpfulnessModel

from ..checkpoints.checkpoint import Checkpoint
from ..common.arithmetic import sigmoid
from ..evaluation.agreement import Agreements
from ..evaluation.bootstrap import Estimate
from ..evaluation.metrics import measure
from ..evaluation.statistics import calibration_error
from .calibration import fit_platt
from .data.spool import Part
from .validation import Validation

_STANDARD_ERRORS_IN_INTERVAL = 2 * 1.96


class GeneralValidation(Validation):
    """Its scores (reviews, 2) are helpfulness and approval."""

    outputs = ("logits", "approval")

    def __init__(self, part: Part, checkpoint: Checkpoint, accelerator: Accelerator) -> None:
        super().__init__(part, checkpoint, accelerator)
        self._agreements = Agreements(part.small_columns)
        self._standing = self._agreements.pairs["agreement"].standing()
        self._has_approval = self.votes.label is not Label.COUNT

    def metrics(self, scores: np.ndarray) -> dict[str, Any]:
        helpfulness, approval = scores.T if scores.ndim > 1 else (scores, scores)  # a baseline has one score for both
        metrics = measure(approval if self._has_approval else helpfulness, self.votes, self.products)
        if self._standing.weights.any():
            metrics["helpfulness_calibration_error"] = calibration_error(helpfulness, *self._standing)
        return self._agreements.added_to(metrics, helpfulness)

    def merit(self, metrics: dict[str, Any]) -> float:
        return metrics["agreement"]

    def is_better(self, scores: np.ndarray, than: np.ndarray) -> bool:
        """Only by more than the standard error, since a few products' votes favour one of any two models."""
        gain = self.gain(scores, over=than)
        if gain is None or gain.low is None or gain.high is None:
            return False
        return gain.mean > (gain.high - gain.low) / _STANDARD_ERRORS_IN_INTERVAL

    def gain(self, scores: np.ndarray, over: np.ndarray) -> Estimate | None:
        """The gain in agreement on up-votes."""
        return self._agreements.pairs["agreement"].lead(scores[:, 0], over[:, 0])

    def calibrate(self, model: HelpfulnessModel) -> np.ndarray:
        labelled = self.votes.labelled
        calibrates_approval = self._has_approval and labelled.any()
        model.calibration.copy_(torch.tensor([1.0, 0.0]))
        if calibrates_approval:
            model.get_buffer("approval_calibration").copy_(torch.tensor([1.0, 0.0]))
        logits = self.logits(model)
        fits = [("calibration", fit_platt(logits[:, 0], *self._standing))]
        if calibrates_approval:
            fits.append(("approval_calibration", fit_platt(logits[labelled, 1], self.votes.helpful[labelled])))
        for column, (name, (slope, intercept)) in enumerate(fits):
            model.get_buffer(name).copy_(torch.tensor([slope, intercept]))
            logits[:, column] = logits[:, column] * slope + intercept
        return sigmoid(logits)
