"""EG-CNN (Chen and others, arXiv:1808.09896): a gate weighs each word before a convolutional network reads it."""

import torch
from torch import Tensor, nn

from .base import HelpfulnessModel
from .configuration import EGCNNConfig
from .layers import NarrowConvolution
from .segments import tidy_reviews
from .words import WordReader, Words

# isort: split
# Older transformers copy, from a folder, only the modules that this one names.
from .token_ids import PAD  # noqa: F401


class EGCNNForSequenceClassification(HelpfulnessModel):
    config_class = EGCNNConfig
    config: EGCNNConfig
    topics: Tensor

    def __init__(self, config: EGCNNConfig) -> None:
        super().__init__(config)
        self.words = WordReader(config)
        self.register_buffer("topics", torch.zeros(config.vocab_size, config.topics))  # each word's, fitted beforehand
        size = self.words.size + config.topics
        self.gate = nn.Linear(size, 1)
        self.convolutions = nn.ModuleList(NarrowConvolution(size, config.filters, window) for window in config.windows)
        self.helpfulness = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(config.filters * len(config.windows), 1))
        self.post_init()

    def classify(self, review_ids: Tensor, *product: Tensor) -> dict[str, Tensor]:
        words, vectors, gates = self._read(review_ids)
        gated = words.spread(vectors * gates)
        review = torch.cat([convolution(gated).max_pool().relu() for convolution in self.convolutions], dim=1)
        return {"logits": self.helpfulness(review)[:, 0].float()}

    def hidden_states(self, *batch: Tensor) -> tuple[Tensor, ...]:
        """Each word's vector (B, W, size), before and after its gate."""
        words, vectors, gates = self._read(batch[0])
        return words.spread(vectors).states, words.spread(vectors * gates).states

    def attentions_over(self, *batch: Tensor) -> tuple[Tensor, ...]:
        """Each word's gate (B, W)."""
        words, _, gates = self._read(batch[0])
        return (words.spread(gates).states[..., 0],)

    def _read(self, review_ids: Tensor) -> tuple[Words, Tensor, Tensor]:
        words = self.words.split(tidy_reviews(review_ids, self.config.max_review_tokens, reads_rating=False))
        vectors = torch.cat([self.words(words, self.embeddings), self.topics[words.ids]], dim=1)
        return words, vectors, self.gate(vectors).sigmoid()
