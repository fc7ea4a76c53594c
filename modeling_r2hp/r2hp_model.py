"""R²HP (Fan, Feng, Sun and Li, EMNLP 2019): select one metadata field, read the review against it."""

from torch import Tensor
from torch.nn.functional import embedding

from .configuration import R2HPConfig
from .layers import BiLSTM, Encoded, TokenConvolution
from .predictor import Prediction, Predictor
from .segments import Fields
from .selecting import Reading, SelectingModel
from .selector import Selector
from .signals import PairWeights, review_signals, signal_size
from .token_ids import PAD

# isort: split
# Older transformers copy, from a folder, only the modules that this one names.
from .base import HelpfulnessModel  # noqa: F401
from .reinforce import entropy  # noqa: F401


class R2HPForSequenceClassification(SelectingModel):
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

    def encode(self, ids: Tensor, fields: Fields, product_index: Tensor) -> Encoded:
        """Equation 1."""
        return self.review_encoder(self.embeddings, ids, ids != PAD)

    def token_states(self, reading: Reading) -> Tensor:
        return reading.review.states

    def match_fields(self, reading: Reading) -> Tensor:
        """A key is the mean of its tokens, so a column name never seen in training has a meaning."""
        ids, mask = reading.fields.read(reading.fields.key_spans, self.config.max_key_tokens)
        return self.selector(reading.review, Encoded(self.embeddings(ids), mask).mean_pool(), reading.field_numbers)

    def predict(self, reading: Reading, slots: Tensor) -> Prediction:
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
