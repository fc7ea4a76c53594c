"""Judges a model on held-out products, and calibrates it on them."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator

from dataset_scripts.labels import Votes
from dataset_scripts.options import Label
from modeling_r2hp import HelpfulnessModel

from ..checkpoints.checkpoint import Checkpoint
from ..common.arithmetic import sigmoid
from ..evaluation import statistics
from ..evaluation.metrics import measure
from ..inputs.batching import scoring_batches
from ..inputs.rendering import NO_METADATA, product_keys
from ..inputs.texts import Texts
from ..ranking.groups import product_numbers
from ..runtime.pytorch import run_model
from .calibration import fit_platt, fit_vote_prior
from .data.reading import Part

_SELECTOR_SAMPLE = 2_000


class HeldOut:
    """Labelled reviews of products that the model does not train on. Every process must make the same calls."""

    def __init__(self, part: Part, checkpoint: Checkpoint, accelerator: Accelerator) -> None:
        self.tokens = checkpoint.words.spool(map(Texts.of, part.tables()))
        facts = part.facts
        self._without_a_model = {"length": facts["length"].to_numpy(), "stars": facts["rating"].to_numpy()}
        self.votes, self.products = Votes.of(facts, part.label), product_numbers(facts)
        self._accelerator, self._regression = accelerator, checkpoint.model.config.estimates == "vote_share"

        self._sample = np.sort(np.random.default_rng(0).permutation(len(self.products))[:_SELECTOR_SAMPLE])
        sampled = np.zeros_like(part.rows)
        sampled[np.flatnonzero(part.rows)[self._sample]] = True
        texts = Texts.of(Part(part.spool, sampled, part.label).table())
        self._sample_keys = [product_keys(texts.products[at]) or [NO_METADATA] for at in texts.product_index]

    def logits(self, model: HelpfulnessModel) -> np.ndarray:
        """Each batch is scored by one process, and the others add zeros to it."""
        logits, accelerator = np.zeros(len(self.products), np.float32), self._accelerator
        for rows in scoring_batches(self.tokens.lengths)[accelerator.process_index :: accelerator.num_processes]:
            logits[rows] = run_model(model.eval(), self.tokens.batch(rows))["logits"]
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
        return measure(scores, self.votes, self.products, self._regression)

    def merit(self, metrics: dict[str, Any]) -> float:
        """The one figure that picks the best epoch: the mean of the task's metrics that are defined."""
        names = ("squared_correlation",) if self._regression else ("auroc", "within_product_auroc")
        return float(np.mean([metrics[name] for name in names if metrics[name] is not None] or [-np.inf]))

    def gain(self, scores: np.ndarray, over: np.ndarray) -> tuple[float, float, float] | None:
        """The gain in within-product AUROC, with its 95% interval. None with too few products to resample."""
        (new, sizes), (old, _) = (
            statistics.product_aurocs(s, self.votes.helpful, self.products) for s in (scores, over)
        )
        return statistics.mean_with_interval(new - old, sizes) if len(sizes) > 1 else None

    def selector_behaviour(self, model: HelpfulnessModel) -> dict[str, Any]:
        """The policy's mean entropy, and how often each key is chosen, on a sample of the reviews."""
        if getattr(model.config, "selector", "none") == "none":
            return {}
        chosen: Counter[str] = Counter()
        entropy = 0.0
        for places in scoring_batches(self.tokens.lengths[self._sample]):
            outputs = run_model(model.eval(), self.tokens.batch(self._sample[places]))
            entropy -= float((np.exp(outputs["policy"]) * outputs["policy"]).sum())
            chosen.update(self._sample_keys[place][slot] for place, slot in zip(places, outputs["slot"], strict=True))
        shares = {key: count / len(self._sample) for key, count in chosen.most_common()}
        return {"selector_entropy": entropy / len(self._sample), "key_shares": shares}

    def calibrate(self, model: HelpfulnessModel) -> None:
        model.calibration.copy_(torch.tensor([1.0, 0.0]))
        logits = self.logits(model)
        slope, intercept = fit_platt(logits, self.votes.share if self._regression else self.votes.helpful)
        model.calibration.copy_(torch.tensor([slope, intercept]))
        if self.votes.label in (Label.SHARE, Label.MAJORITY):
            model.config.vote_prior = list(fit_vote_prior(logits * slope + intercept, self.votes))
