"""R²HP (Fan, Feng, Sun and Li, EMNLP 2019): select one metadata field, read the review against it."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding

from .base import HelpfulnessModel
from .configuration import R2HPConfig
from .layers import BiLSTM, Encoded, TokenConvolution, additive_mask
from .predictor import Prediction, Predictor
from .segments import Fields, tidy_reviews
from .selector import Selector
from .signals import PairWeights, review_signals, signal_size
from .token_ids import PAD

_TIE_BREAK = 1e-5  # above rounding error, so that equal keys resolve alike in every batch


class Reading(NamedTuple):
    """A batch of reviews, encoded, beside the fields that each may be read against."""

    ids: Tensor  # (B, T), tidy
    review: Encoded
    fields: Fields
    product_index: Tensor  # (B,)

    @property
    def field_numbers(self) -> Tensor:
        return self.fields.of_product[self.product_index]  # (B, K)

    @property
    def field_mask(self) -> Tensor:
        return self.fields.mask[self.product_index]  # (B, K)


class R2HPForSequenceClassification(HelpfulnessModel):
    """`read`, `select`, then `predict`. Also gives the `policy` over a product's fields, and the chosen `slot`."""

    config_class = R2HPConfig
    config: R2HPConfig

    def __init__(self, config: R2HPConfig) -> None:
        super().__init__(config)
        encoder = BiLSTM if config.encoder == "lstm" else TokenConvolution
        self.review_encoder = encoder(config.embedding_size, config.state_size)
        self.value_encoder = encoder(config.embedding_size, config.state_size)
        self.selector = Selector(config)
        self.predictor = Predictor(config, signal_size(config))
        self.pairs = PairWeights(config.pair_buckets) if config.pair_buckets else None
        self.post_init()

    def classify(self, *batch: Tensor) -> dict[str, Tensor]:
        reading = self.read(*batch)
        policy = self.select(reading)
        slot = self.choose(reading, policy)
        return {"logits": self.predict(reading, slot[:, None]).logits[:, 0], "policy": policy, "slot": slot}

    def read(self, review_ids: Tensor, field_ids: Tensor, field_owners: Tensor, product_index: Tensor) -> Reading:
        """Encode the reviews (equation 1) and find the fields of their products."""
        ids = tidy_reviews(review_ids, self.config.max_review_tokens, self.config.reads_rating)
        products = torch.cat([product_index, field_owners]).max() + 1
        fields = Fields.split(field_ids, field_owners, products, self.config.max_fields)
        return Reading(ids, self.review_encoder(self.embeddings, ids, ids != PAD), fields, product_index)

    def select(self, reading: Reading) -> Tensor:
        """The policy's log-probability (B, K) for each of the product's fields."""
        fields, mask = reading.fields, reading.field_mask
        if self.config.selector == "reinforce":
            # A key is the mean of its tokens, so a column name never seen in training has a meaning.
            ids, key_mask = fields.read(fields.key_spans, self.config.max_key_tokens)
            logits = self.selector(
                reading.review, Encoded(self.embeddings(ids), key_mask).mean_pool(), reading.field_numbers
            )
        elif self.config.selector == "longest":
            lengths = (fields.value_spans[:, 1] - fields.value_spans[:, 0])[reading.field_numbers]
            logits = additive_mask(
                torch.arange(mask.size(1), device=mask.device) == lengths.argmax(1, True), torch.float
            )
        else:
            logits = torch.zeros_like(mask, dtype=torch.float)
        return (logits + additive_mask(mask, logits.dtype)).log_softmax(-1)

    def choose(self, reading: Reading, policy: Tensor) -> Tensor:
        """The slot (B,) that each review is read against at inference."""
        if self.config.selector == "random":
            return reading.ids.sum(1) % reading.field_mask.sum(1)  # arbitrary, yet the same on every call
        return (policy - _TIE_BREAK * torch.arange(policy.shape[1], device=policy.device)).argmax(1)

    def predict(self, reading: Reading, slots: Tensor) -> Prediction:
        """Classify each review against the fields in its `slots` (B, S), without calibration."""
        values = None if self.config.selector == "none" else self._encode_values(reading, slots)
        signals = review_signals(reading.ids, reading.fields, reading.product_index, self.config)
        logits, features = self.predictor(reading.review, values, signals)
        if self.pairs is not None:
            logits = logits + self.pairs(reading.ids)[:, None]
        return Prediction(logits, features)

    def _encode_values(self, reading: Reading, slots: Tensor) -> Encoded:
        """Equation 4. A value is encoded once, however many reviews chose it."""
        fields = reading.fields
        distinct, index = reading.field_numbers.gather(1, slots).flatten().unique(return_inverse=True)
        ids, mask = fields.read(fields.value_spans[distinct], self.config.max_value_tokens)
        states, index = self.value_encoder(self.embeddings, ids, mask).states, index.view_as(slots)
        return Encoded(embedding(index, states.flatten(1)).view(*slots.shape, *states.shape[1:]), mask[index])
