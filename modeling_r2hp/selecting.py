"""What both forms of R²HP share: a policy over a product's fields, of which one is read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .base import HelpfulnessModel
from .configuration import SelectingConfig
from .layers import additive_mask
from .reinforce import ENTROPY_BONUS, SAMPLED_FIELDS, entropy, expected_loss, sample_slots
from .segments import Fields, in_given_places, tidy_reviews

_TIE_BREAK = 1e-5  # above rounding error, so that equal keys resolve alike in every batch


@dataclass
class Reading:
    """A batch of reviews, encoded, beside the fields that each may be read against."""

    ids: Tensor  # (B, T), tidy
    review: Any  # as the model encodes it
    fields: Fields
    product_index: Tensor  # (B,)

    @property
    def field_numbers(self) -> Tensor:
        return self.fields.of_product[self.product_index]  # (B, K)

    @property
    def field_mask(self) -> Tensor:
        return self.fields.mask[self.product_index]  # (B, K)


class Trial(NamedTuple):
    """Each review, read against fields that were drawn from the policy."""

    slots: Tensor  # (B, S)
    prediction: Any  # from `predict`
    losses: Tensor  # (B,), with a gradient for predictor and selector alike


class SelectingModel(HelpfulnessModel):
    """`read`, `select`, then `predict`. Also gives the `policy` over a product's fields, and the chosen `slot`."""

    config: SelectingConfig

    def read(self, review_ids: Tensor, field_ids: Tensor, field_owners: Tensor, product_index: Tensor) -> Reading:
        """Encode the reviews, and find the fields of their products."""
        ids = tidy_reviews(review_ids, self.config.max_review_tokens, self.config.reads_rating)
        products = torch.cat([product_index, field_owners]).max() + 1
        fields = Fields.split(field_ids, field_owners, products, self.config.max_fields)
        return Reading(ids, self.encode(ids, fields, product_index), fields, product_index)

    def select(self, reading: Reading) -> Tensor:
        """The policy's log-probability (B, K) for each of the product's fields."""
        fields, mask = reading.fields, reading.field_mask
        if self.config.selector == "reinforce":
            logits = self.match_fields(reading)
        elif self.config.selector == "longest":
            lengths = (fields.value_spans[:, 1] - fields.value_spans[:, 0])[reading.field_numbers]
            is_longest = torch.arange(mask.size(1), device=mask.device) == lengths.argmax(1, True)
            logits = additive_mask(is_longest, torch.float)
        else:
            logits = torch.zeros_like(mask, dtype=torch.float)
        return (logits + additive_mask(mask, logits.dtype)).log_softmax(-1)

    def choose(self, reading: Reading, policy: Tensor) -> Tensor:
        """The slot (B,) that each review is read against at inference."""
        if self.config.selector == "random":  # arbitrary, yet the same on every call
            return self.fingerprint(reading) % reading.field_mask.sum(1)
        return (policy - _TIE_BREAK * torch.arange(policy.shape[1], device=policy.device)).argmax(1)

    def try_fields(
        self,
        reading: Reading,
        losses_of: Callable[[Any], Tensor],
        samples: int = SAMPLED_FIELDS,
        entropy_bonus: float = ENTROPY_BONUS,
    ) -> Trial:
        """A step of REINFORCE. `losses_of` gives a prediction's losses (B, S), which are the selector's reward."""
        policy, learns_to_select = self.select(reading), self.config.selector == "reinforce"
        slots = sample_slots(policy, samples if learns_to_select else 1)
        prediction = self.predict(reading, slots)
        losses = losses_of(prediction)
        if not learns_to_select:
            return Trial(slots, prediction, losses[:, 0])
        return Trial(slots, prediction, expected_loss(losses, policy, slots) - entropy_bonus * entropy(policy))

    def logits_and_loss(self, batch: Sequence[Tensor], labels: Tensor) -> tuple[Tensor, Tensor]:
        """In training the fields are drawn, as dropout's masks are. In evaluation the likeliest one is read."""
        if not self.training:
            return super().logits_and_loss(batch, labels)
        trial = self.try_fields(
            self.read(*batch), lambda drawn: self.label_losses(self.calibrated(drawn.logits), labels)
        )
        return self.calibrated(trial.prediction.logits[:, 0]), trial.losses.mean()

    def hidden_states(self, *batch: Tensor) -> tuple[Tensor, ...]:
        """The review's embeddings, then its encoder's states, at their tokens' places. Other places are zero."""
        reading = self.read(*batch)
        layers = (self.embeddings(reading.ids), self.token_states(reading))
        return tuple(in_given_places(states, reading.ids, batch[0]) for states in layers)

    def attentions_over(self, *batch: Tensor) -> tuple[Tensor, ...]:
        """The policy's probability (B, K) of each of the product's lines."""
        return (self.select(self.read(*batch)).exp(),)

    def fingerprint(self, reading: Reading) -> Tensor:
        return reading.ids.sum(1)

    def encode(self, ids: Tensor, fields: Fields, product_index: Tensor) -> Any:
        raise NotImplementedError

    def token_states(self, reading: Reading) -> Tensor:
        """The encoder's state (B, T, D) at each token of the tidy reviews."""
        raise NotImplementedError

    def match_fields(self, reading: Reading) -> Tensor:
        """The learnt selector's logits (B, K)."""
        raise NotImplementedError

    def predict(self, reading: Reading, slots: Tensor) -> Any:
        """A tuple whose `logits` (B, S) classify each review against the fields in its `slots`, without calibration."""
        raise NotImplementedError
