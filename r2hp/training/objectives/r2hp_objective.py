"""R²HP's loss: the predictor's, the selector's, and what the `best` recipe adds."""

from torch import Tensor, nn

from dataset_scripts.options import Label
from modeling_r2hp import R2HPForSequenceClassification
from modeling_r2hp.predictor import Prediction

from ..calibration import beta_binomial_loss
from ..data.examples import Examples, Targets, TrainingBatch
from .objective import Objective, cross_entropy
from .offsets import ProductOffsets

_SHARE_STRENGTH = 4.0  # in votes: how closely a review's true share follows the prediction
_VOTE_COUNT_WEIGHT = 0.2
_GAMING_MARGIN = 0.2  # how far below the original's logit a gamed review's should be


class R2HPObjective(Objective):
    model: R2HPForSequenceClassification

    def __init__(self, model: R2HPForSequenceClassification, examples: Examples) -> None:
        super().__init__(model, examples)
        if self.recipe.models_votes:
            self.offsets = ProductOffsets(examples.products, examples.categories)
            self.vote_heads = nn.Linear(model.config.head_size, 2)

    def forward(self, batch: TrainingBatch) -> Tensor:
        reading = self.model.read(*batch.inputs)
        slots, prediction, losses = self.try_fields(reading, lambda drawn: self._losses(drawn, batch.targets))
        loss = losses.mean()
        if batch.gamed_inputs:
            gamed = self.model.predict(self.model.read(*batch.gamed_inputs), slots[: len(batch.gamed_inputs[0]), :1])
            gains = gamed.logits - prediction.logits[: len(gamed.logits), :1]
            loss = loss + self.recipe.gaming_penalty * (gains + _GAMING_MARGIN).relu().mean()
        return loss

    def _losses(self, prediction: Prediction, targets: Targets) -> Tensor:
        if self.recipe.models_votes:
            return self._vote_losses(prediction, targets)
        return self.task_losses(prediction.logits, targets)

    def _vote_losses(self, prediction: Prediction, targets: Targets) -> Tensor:
        """The label, and what it throws away: 1 of 1 is nearly a coin flip, and 104 of 114 is not."""
        auxiliary_residual, log_votes = self.vote_heads(prediction.features).float().unbind(-1)
        # The model's logit is for its main task. The other of the label and the vote share is an auxiliary task.
        main_logits = prediction.logits + self.offsets(targets.product)
        auxiliary_logits = main_logits + auxiliary_residual
        if self.model.config.estimates == "vote_share":
            share_logits, helpful_logits = main_logits, auxiliary_logits
        else:
            share_logits, helpful_logits = auxiliary_logits, main_logits
        losses = cross_entropy(helpful_logits, targets.helpful)
        losses = losses + _VOTE_COUNT_WEIGHT * (log_votes - (targets.up + targets.down).log1p()).square()
        if self.label is not Label.COUNT:
            losses = losses + beta_binomial_loss(share_logits, _SHARE_STRENGTH, targets.up, targets.down)
        return losses
