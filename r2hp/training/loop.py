"""The Accelerate loop: trains selector and predictor jointly, and keeps the best weights."""

import copy
import logging
import math
import time
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch.optim.swa_utils import get_ema_multi_avg_fn

from dataset_scripts import InputError

from ..common.console import track
from .data.examples import Examples
from .objectives.objective import Objective
from .state.interrupts import Interrupts
from .state.saved_state import SavedState
from .validation import Validation

SECONDS_BETWEEN_SAVES = 180.0
_FEWEST_STEPS = 40  # in an epoch; a small table gets smaller batches
_SMALLEST_BATCH = 4
_MOST_GRADIENT_NORM = 1.0
_STEP_DRAWS = 1  # in a seed, keeps a step's random numbers apart from an epoch's
logger = logging.getLogger(__name__)


@dataclass
class Progress:
    steps: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)  # a record for each complete epoch
    epoch_steps: int = 0  # these three are of the epoch under way
    epoch_loss: float = 0.0
    epoch_seconds: float = 0.0
    best_epoch: int = 0
    best_step: int = 0
    best_merit: float = -math.inf

    @property
    def epoch(self) -> int:
        return len(self.history) + 1


class Trainer:
    """Validation measures `averaged`, a moving average of the weights that the optimiser updates.

    Batches and random draws follow from the seed and the step alone, so resuming needs no random state.
    """

    def __init__(self, objective: Objective, examples: Examples, accelerator: Accelerator, seed: int) -> None:
        self.recipe, self.examples, self.accelerator, self.seed = objective.recipe, examples, accelerator, seed
        self.model, self.progress = objective.model, Progress()
        self.averaged, self.best = (copy.deepcopy(self.model).requires_grad_(False) for _ in range(2))
        optimizer = torch.optim.AdamW(objective.to(accelerator.device).parameter_groups(), fused=True)
        self.objective, self.optimizer = accelerator.prepare(objective, optimizer)
        self._parts: dict[str, Any] = {
            "objective": objective,
            "optimizer": optimizer,
            "averaged": self.averaged,
            "best": self.best,
        }
        self._parts |= {"scaler": accelerator.scaler} if accelerator.scaler else {}
        self._weights, self._averages = list(self.model.parameters()), list(self.averaged.parameters())

    def restore(self, state: dict[str, Any]) -> None:
        self.progress = Progress(**state["progress"])
        for name in self._parts.keys() & state.keys():
            self._parts[name].load_state_dict(state[name])
        logger.info(f"Resuming at epoch {self.progress.epoch}, after {self.progress.steps:,} steps.")

    def fit(self, validation: Validation, saved: SavedState) -> list[dict[str, Any]]:
        """Leave the best epoch's weights in the model, and return each epoch's record."""
        progress = self.progress
        with Interrupts() as interrupts:
            while not self._is_done():
                self._train_epoch(saved, interrupts)
                self._validate(validation)
                self._save(saved)
        self.model.load_state_dict(self.best.state_dict())
        return [record | {"best": record["epoch"] == progress.best_epoch} for record in progress.history]

    def batches(self, epoch: int) -> list[np.ndarray]:
        """The same list in every process."""
        size = min(max(len(self.examples) // _FEWEST_STEPS, _SMALLEST_BATCH), self.recipe.batch_size)
        return self.examples.batches(size, np.random.default_rng([self.seed, epoch]))

    def backward(self, rows: np.ndarray) -> torch.Tensor:
        """Each process takes a share of the rows, weighted so that the mean over processes is the batch's loss."""
        process, processes = self.accelerator.process_index, self.accelerator.num_processes
        rng = np.random.default_rng([self.seed, self.progress.steps, process, _STEP_DRAWS])
        torch.manual_seed(rng.integers(2**63))
        shard = np.array_split(rows, processes)[process]
        # A process without rows must still join the all-reduce of the gradients, so it runs one row at no weight.
        batch = self.examples.batch(shard if len(shard) else rows[:1], rng, self.accelerator.device)
        loss = self.objective.train()(batch) * (len(shard) * processes / len(rows))
        self.accelerator.backward(loss)
        return loss.detach()

    def step(self, rows: np.ndarray) -> torch.Tensor:
        loss = self.backward(rows)
        norm = self.accelerator.clip_grad_norm_(self._weights, _MOST_GRADIENT_NORM)
        if not self.accelerator.scaler:  # which skips such a step
            loss = loss + 0 * norm  # a gradient that is not a number stops the run, before it is saved
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.progress.steps += 1
        update_average = get_ema_multi_avg_fn(self._average_decay())
        update_average(self._averages, self._weights, None)
        return loss

    def _average_decay(self) -> float:
        """The moving average spans the recipe's share of an epoch, but never more than half of the steps so far."""
        steps_in_epoch = max(len(self.examples) / self.recipe.batch_size, _FEWEST_STEPS)
        span = min(self.recipe.averaged_epochs * steps_in_epoch, self.progress.steps / 2)
        return 1 - 1 / max(span, 1)

    def _all_reduce(self, loss: torch.Tensor, interrupted: bool) -> tuple[float, bool]:
        """The mean loss over processes, and whether any was interrupted, so that all of them stop at the same step."""
        local = torch.stack([loss, loss.new_tensor(interrupted)])
        mean_loss, interrupted_share = self.accelerator.reduce(local, "mean").tolist()
        return mean_loss, interrupted_share > 0

    def _is_done(self) -> bool:
        progress = self.progress
        steps_since_best = progress.steps - progress.epoch_steps - progress.best_step
        return progress.epoch > self.recipe.epochs or steps_since_best >= self.recipe.patience

    def _train_epoch(self, saved: SavedState, interrupts: Interrupts) -> None:
        progress, accelerator = self.progress, self.accelerator
        batches = self.batches(progress.epoch)[progress.epoch_steps :]
        last_save = time.monotonic()
        for rows in track(batches, f"Epoch {progress.epoch}") if accelerator.is_main_process else batches:
            started = time.monotonic()
            loss, stopping = self._all_reduce(self.step(rows), bool(interrupts.received))
            if not math.isfinite(loss):
                raise InputError(
                    f"The loss stopped being a number in epoch {progress.epoch}. Try --precision fp32 --overwrite."
                )
            progress.epoch_steps += 1
            progress.epoch_loss += loss
            progress.epoch_seconds += time.monotonic() - started
            if stopping or started - last_save > SECONDS_BETWEEN_SAVES:
                self._save(saved)
                last_save = time.monotonic()
            if stopping:
                logger.warning(f"Stopped in epoch {progress.epoch}, and saved. Repeat the command with --resume.")
                accelerator.wait_for_everyone()
                raise KeyboardInterrupt

    def _validate(self, validation: Validation) -> None:
        progress, metrics = self.progress, validation.metrics(validation.scores(self.averaged))
        merit = validation.merit(metrics)
        if merit > progress.best_merit or progress.epoch == 1 or not self.recipe.stops_early:
            progress.best_epoch, progress.best_step, progress.best_merit = progress.epoch, progress.steps, merit
            self.best.load_state_dict(self.averaged.state_dict())
        record = {"epoch": progress.epoch, "loss": progress.epoch_loss / progress.epoch_steps, "validation": metrics}
        record |= validation.selector_behaviour(self.averaged) | {"seconds": round(progress.epoch_seconds, 1)}
        progress.history.append(record)
        progress.epoch_steps, progress.epoch_loss, progress.epoch_seconds = 0, 0.0, 0.0
        self._report(record)

    def _save(self, saved: SavedState) -> None:
        if self.accelerator.is_main_process:
            parts = {name: part.state_dict() for name, part in self._parts.items()}
            saved.save(parts | {"progress": asdict(self.progress)})

    def _report(self, record: dict[str, Any]) -> None:
        figures = {
            f"validation/{name}": value for name, value in record["validation"].items() if isinstance(value, float)
        }
        shown = ", ".join(
            f"{name.replace('_', ' ')} {record['validation'][name]:.3f}"
            for name in ("agreement", "auroc", "within_product_auroc", "squared_correlation")
            if record["validation"].get(name) is not None
        )
        logger.info(
            f"Epoch {record['epoch']}: loss {record['loss']:.3f}; validation {shown} ({record['seconds']:.0f} s)"
        )
        figures |= {name: record[name] for name in ("loss", "selector_entropy") if name in record}
        figures |= {f"key_shares/{key}": share for key, share in record.get("key_shares", {}).items()}
        self.accelerator.log(figures, step=record["epoch"])
