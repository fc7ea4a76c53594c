"""Measures a model on held-out products, and calibrates it on them."""

from functools import partial
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator

from dataset_scripts.labels import Votes
from modeling_r2hp import HelpfulnessModel
from modeling_r2hp.reinforce import entropy

from ..checkpoints.checkpoint import Checkpoint
from ..common.arithmetic import sigmoid
from ..evaluation.bootstrap import Estimate, estimate, mean_of
from ..evaluation.metrics import measure
from ..evaluation.metrics_module import HelpfulnessMetrics
from ..evaluation.statistics import Aurocs
from ..explaining.selections import Selections, key_shares, reads_metadata
from ..inputs.batching import scoring_batches
from ..inputs.texts import Texts
from ..ranking.groups import product_numbers
from ..runtime.batches import in_row_order, run_batches
from ..runtime.pytorch import run_model
from .calibration import fit_platt
from .data.spool import Part

_SELECTOR_SAMPLE = 2_000


class HeldOut:
    """Labelled reviews of products that the model does not train on. Every process must make the same calls."""

    outputs: tuple[str, ...] = ("logits",)  # of the model's; more than one gives a column for each

    def __init__(self, part: Part, checkpoint: Checkpoint, accelerator: Accelerator) -> None:
        self.tokens = checkpoint.words.spool(map(Texts.of, part.tables()))
        columns = part.small_columns
        self._without_a_model = {"length": columns["length"].to_numpy(), "stars": columns["rating"].to_numpy()}
        self.votes, self.products = Votes.of(columns, part.label), product_numbers(columns)
        self._accelerator, self._regression = accelerator, checkpoint.model.config.estimates == "vote_share"

    def logits(self, model: HelpfulnessModel) -> np.ndarray:
        """Each batch is scored by one process, and the others add zeros to it."""
        accelerator = self._accelerator
        shard = scoring_batches(self.tokens.lengths)[accelerator.process_index :: accelerator.num_processes]
        batches = run_batches(partial(run_model, model.eval()), self.tokens, shard)
        no_batch = np.zeros(0, int), np.zeros((0, len(self.outputs)), np.float32)  # a process may have none
        columns = [(rows, np.stack([each[name] for name in self.outputs], 1)) for rows, each in batches]
        logits = in_row_order([no_batch, *columns], len(self.products))
        logits = logits[:, 0] if len(self.outputs) == 1 else logits
        return accelerator.reduce(torch.from_numpy(logits).to(accelerator.device), "sum").cpu().numpy()

    def scores(self, model: HelpfulnessModel) -> np.ndarray:
        return sigmoid(self.logits(model))

    def baselines(self) -> dict[str, dict[str, Any]]:
        """The metrics of orders that need no model."""
        return {
            name: self.metrics(np.nan_to_num(values, nan=np.nanmean(values)) / (np.nanmax(values) + 1))
            for name, values in self._without_a_model.items()
            if not np.isnan(values).all()
        }

    def metrics(self, scores: np.ndarray) -> dict[str, Any]:
        return measure(scores, self.votes, self.products, self._regression, HelpfulnessMetrics().compute)


class Validation(HeldOut):
    """The held-out products on which a run makes its choices."""

    def __init__(self, part: Part, checkpoint: Checkpoint, accelerator: Accelerator) -> None:
        super().__init__(part, checkpoint, accelerator)
        self._words, self._selector_sample = checkpoint.words, Texts.of(part.sample(_SELECTOR_SAMPLE).table())

    def merit(self, metrics: dict[str, Any]) -> float:
        """The one figure that picks the best epoch: the mean of the task's metrics that are defined."""
        names = ("squared_correlation",) if self._regression else ("auroc", "within_product_auroc")
        return float(np.mean([metrics[name] for name in names if metrics[name] is not None] or [-np.inf]))

    def is_better(self, scores: np.ndarray, than: np.ndarray) -> bool:
        return self.merit(self.metrics(scores)) > self.merit(self.metrics(than))

    def gain(self, scores: np.ndarray, over: np.ndarray) -> Estimate | None:
        """The gain in within-product AUROC. None with too few products to resample."""
        (new, sizes), (old, _) = (Aurocs(each, self.votes.helpful, self.products).each() for each in (scores, over))
        return estimate(mean_of(new, sizes), len(sizes), baseline=mean_of(old, sizes)) if len(sizes) > 1 else None

    def selector_behaviour(self, model: HelpfulnessModel) -> dict[str, Any]:
        """The policy's mean entropy, and how often each key is chosen, on a sample of the reviews."""
        if not reads_metadata(model.config):
            return {}
        keys, policies = Selections.of(partial(run_model, model.eval()), self._words, self._selector_sample)
        entropies = torch.cat([entropy(torch.from_numpy(policy)) for policy in policies])
        return {"selector_entropy": float(entropies.mean()), "key_shares": key_shares(keys)}

    def calibrate(self, model: HelpfulnessModel) -> np.ndarray:
        """Fit the model's calibration. Returns the calibrated scores."""
        model.calibration.copy_(torch.tensor([1.0, 0.0]))
        logits = self.logits(model)
        slope, intercept = fit_platt(logits, self.votes.share if self._regression else self.votes.helpful)
        model.calibration.copy_(torch.tensor([slope, intercept]))
        return sigmoid(logits * slope + intercept)
