"""The task's own loss, which a subclass may extend with parameters that exist only while training."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from modeling_r2hp import HelpfulnessModel
from modeling_r2hp.selecting import Reading, SelectingModel, Trial

from ..data.examples import Examples, Targets, TrainingBatch

_OFFSET_LEARNING_RATE = 2e-2  # a product appears in few batches, so its offset must move fast
_HELPFULNESS_WEIGHT = 0.5  # MTNL's lambda


class Objective(nn.Module):
    """The task's own loss. For a model that also predicts the rating, equations 11, 13 and 14 of the MTNL paper."""

    def __init__(self, model: HelpfulnessModel, examples: Examples) -> None:
        super().__init__()
        self.model, self.recipe, self.label = model, examples.recipe, examples.label

    def forward(self, batch: TrainingBatch) -> Tensor:
        outputs, stars = self.model.classify(*batch.inputs), batch.targets.rating
        losses = self.task_losses(outputs["logits"][:, None], batch.targets)
        if "rating" in outputs:
            rating_losses = (outputs["rating"][:, None] - stars).square() * (stars > 0)
            losses = _HELPFULNESS_WEIGHT * losses + (1 - _HELPFULNESS_WEIGHT) * rating_losses
        return losses.mean()

    def task_losses(self, logits: Tensor, targets: Targets) -> Tensor:
        is_share = self.model.config.estimates == "vote_share"
        return self.model.label_losses(
            logits, targets.up / (targets.up + targets.down) if is_share else targets.helpful
        )

    def try_fields(self, reading: Reading, losses_of: Callable[[Any], Tensor]) -> Trial:
        """For a model that selects."""
        assert isinstance(self.model, SelectingModel)
        return self.model.try_fields(reading, losses_of, self.recipe.sampled_fields, self.recipe.entropy_bonus)

    def parameter_groups(self) -> list[dict[str, object]]:
        special_rates = {
            "model.embeddings.weight": self.recipe.embedding_learning_rate,
            "offsets.weight": _OFFSET_LEARNING_RATE,
        }
        parameters = dict(self.named_parameters())
        groups: list[dict[str, object]] = [
            {"params": [parameters.pop(name)], "lr": rate} for name, rate in special_rates.items() if name in parameters
        ]
        return [*groups, {"params": list(parameters.values()), "lr": self.recipe.learning_rate}]


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, targets.expand_as(logits), reduction="none")
