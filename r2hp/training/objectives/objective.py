"""Each architecture's loss, and the parameters that exist only while training."""

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from dataset_scripts.options import Label
from modeling_r2hp import HelpfulnessModel, R2HPForSequenceClassification
from modeling_r2hp.predictor import Prediction

from ..calibration import beta_binomial_loss
from ..data.examples import Examples, Targets, TrainingBatch
from .offsets import ProductOffsets
from .reinforce import entropy, expected_loss, sample_slots

_OFFSET_LEARNING_RATE = 2e-2  # a product appears in few batches, so its offset must move fast
_SHARE_STRENGTH = 4.0  # in votes: how closely a review's true share follows the prediction
_VOTE_COUNT_WEIGHT = 0.2
_GAMING_MARGIN = 0.2
_HELPFULNESS_WEIGHT = 0.5  # MTNL's lambda


def objective_for(model: HelpfulnessModel, examples: Examples) -> "Objective":
    if isinstance(model, R2HPForSequenceClassification):
        return R2HPObjective(model, examples)
    return Objective(model, examples)


class Objective(nn.Module):
    """The task's own loss. For a model that also predicts the rating, equations 11, 13 and 14 of the MTNL paper."""

    def __init__(self, model: HelpfulnessModel, examples: Examples) -> None:
        super().__init__()
        self.model, self.recipe, self.label = model, examples.recipe, examples.label

    def forward(self, batch: TrainingBatch) -> Tensor:
        outputs, stars = self.model.judge(*batch.inputs), batch.targets.rating
        losses = self.task_losses(outputs["logits"][:, None], batch.targets)
        if "rating" in outputs:
            rating_losses = (outputs["rating"][:, None] - stars).square() * (stars > 0)
            losses = _HELPFULNESS_WEIGHT * losses + (1 - _HELPFULNESS_WEIGHT) * rating_losses
        return losses.mean()

    def task_losses(self, logits: Tensor, targets: Targets) -> Tensor:
        if self.model.config.estimates == "vote_share":
            return (logits.sigmoid() - targets.up / (targets.up + targets.down)).square()
        return _cross_entropy(logits, targets.helpful)

    def parameter_groups(self) -> list[dict[str, object]]:
        own_rates = {
            "model.embeddings.weight": self.recipe.embedding_learning_rate,
            "offsets.weight": _OFFSET_LEARNING_RATE,
        }
        parameters = dict(self.named_parameters())
        groups: list[dict[str, object]] = [
            {"params": [parameters.pop(name)], "lr": rate} for name, rate in own_rates.items() if name in parameters
        ]
        return [*groups, {"params": list(parameters.values()), "lr": self.recipe.learning_rate}]


class R2HPObjective(Objective):
    model: R2HPForSequenceClassification

    def __init__(self, model: R2HPForSequenceClassification, examples: Examples) -> None:
        super().__init__(model, examples)
        if self.recipe.models_votes:
            self.offsets = ProductOffsets(examples.products, examples.categories)
            self.vote_heads = nn.Linear(model.config.head_size, 2)

    def forward(self, batch: TrainingBatch) -> Tensor:
        reading = self.model.read(*batch.inputs)
        policy = self.model.select(reading)
        learns_to_select = self.model.config.selector == "reinforce"
        slots = sample_slots(policy, self.recipe.sampled_fields if learns_to_select else 1)
        prediction = self.model.predict(reading, slots)
        if self.recipe.models_votes:
            losses = self._vote_losses(prediction, batch.targets)  # (B, S)
        else:
            losses = self.task_losses(prediction.logits, batch.targets)
        if learns_to_select:
            losses = expected_loss(losses, policy, slots) - self.recipe.entropy_bonus * entropy(policy)
        loss = losses.mean()
        if batch.gamed_inputs:
            gamed = self.model.predict(self.model.read(*batch.gamed_inputs), slots[: len(batch.gamed_inputs[0]), :1])
            gains = gamed.logits - prediction.logits[: len(gamed.logits), :1]
            loss = loss + self.recipe.gaming_penalty * (gains + _GAMING_MARGIN).relu().mean()
        return loss

    def _vote_losses(self, prediction: Prediction, targets: Targets) -> Tensor:
        """The label, and what it throws away: 1 of 1 is nearly a coin flip, and 104 of 114 is not."""
        gap, log_votes = self.vote_heads(prediction.features).float().unbind(-1)
        own = prediction.logits + self.offsets(targets.product)
        # The model's own logit is for its task. The other task's is a learnt gap away.
        share, helpful = (own, own + gap) if self.model.config.estimates == "vote_share" else (own + gap, own)
        losses = _cross_entropy(helpful, targets.helpful)
        losses = losses + _VOTE_COUNT_WEIGHT * (log_votes - (targets.up + targets.down).log1p()).square()
        if self.label is not Label.COUNT:
            losses = losses + beta_binomial_loss(share, _SHARE_STRENGTH, targets.up, targets.down)
        return losses


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, targets.expand_as(logits), reduction="none")
