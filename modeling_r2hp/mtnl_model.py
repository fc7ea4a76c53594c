"""MTNL (Fan, Feng, Sun, Li, Wang and Wang, ASONAM 2018): learn helpfulness and the rating together."""

import torch
from torch import Tensor, nn

from .base import HelpfulnessModel
from .configuration import MTNLConfig
from .layers import Encoded, NarrowConvolution, additive_mask
from .segments import tidy_reviews
from .token_ids import MIDDLE_STARS, START
from .words import WordReader


class Attention(nn.Module):
    """Equation 8."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.projection = nn.Linear(size, size, bias=False)
        self.query = nn.Linear(size, 1, bias=False)

    def forward(self, grams: Encoded) -> Tensor:
        matches = self.query(self.projection(grams.states).tanh())[..., 0]
        return (matches + additive_mask(grams.mask, matches.dtype)).softmax(1)  # (B, W)


class MTNLForSequenceClassification(HelpfulnessModel):
    """Also gives the predicted `rating`, and the `attention` on the n-grams that start at each word."""

    config_class = MTNLConfig
    config: MTNLConfig

    def __init__(self, config: MTNLConfig) -> None:
        super().__init__(config)
        self.words = WordReader(config)
        self.convolutions = nn.ModuleList(
            NarrowConvolution(self.words.size, config.filters, window) for window in config.windows
        )
        self.attentions = nn.ModuleList(
            Attention(config.filters) for _ in config.windows if config.pooling == "attention"
        )
        self.dropout = nn.Dropout(config.dropout)
        size = config.filters * len(config.windows)
        self.helpfulness = nn.Linear(size + config.reads_rating, 1)
        self.rating = nn.Linear(size, 1) if config.predicts_rating else None
        self.post_init()

    def classify(self, review_ids: Tensor, *product: Tensor) -> dict[str, Tensor]:
        ids = tidy_reviews(review_ids, self.config.max_review_tokens, self.config.reads_rating)
        _, maps = self._read(ids)
        outputs = {}
        if self.attentions:
            weights = [attention(grams) for attention, grams in zip(self.attentions, maps, strict=True)]
            pooled = [  # equation 9
                (weight[:, None] @ grams.states)[:, 0] for weight, grams in zip(weights, maps, strict=True)
            ]
            outputs["attention"] = torch.stack(weights, dim=1)  # (B, windows, W)
        else:
            pooled = [grams.mean_pool() if self.config.pooling == "mean" else grams.max_pool() for grams in maps]
        review = self.dropout(torch.cat(pooled, dim=1).float())
        if self.rating is not None:
            outputs["rating"] = self.rating(review)[:, 0].float() + MIDDLE_STARS  # equation 10
        if self.config.reads_rating:
            stars = ids[:, :1] - START
            review = torch.cat([review, ((stars - MIDDLE_STARS) * (stars > 0)).float()], dim=1)
        return {"logits": self.helpfulness(review)[:, 0].float(), **outputs}  # equation 12

    def hidden_states(self, *batch: Tensor) -> tuple[Tensor, ...]:
        """Each word's joint vector (B, W, size), then the n-grams that start there, for all windows side by side."""
        joint, maps = self._read(tidy_reviews(batch[0], self.config.max_review_tokens, self.config.reads_rating))
        return joint.states, torch.cat([grams.states * grams.mask[..., None] for grams in maps], dim=-1)

    def attentions_over(self, *batch: Tensor) -> tuple[Tensor, ...]:
        return (self.classify(*batch)["attention"],) if self.attentions else super().attentions_over(*batch)

    def _read(self, ids: Tensor) -> tuple[Encoded, list[Encoded]]:
        words = self.words.split(ids)
        joint = words.spread(self.words(words, self.embeddings))
        maps = [convolution(joint) for convolution in self.convolutions]
        return joint, [Encoded(states.tanh(), mask) for states, mask in maps]  # equation 7
