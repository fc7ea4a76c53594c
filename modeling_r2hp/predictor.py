"""The predictor: reads a review against a metadata value and predicts how helpful it is."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .configuration import R2HPConfig
from .layers import Encoded, additive_mask


class Prediction(NamedTuple):
    logits: Tensor  # (B, S)
    features: Tensor  # (B, S, head_size): the last hidden layer, for training's other heads


class Predictor(nn.Module):
    """Equations 5 to 8 of the paper, then the pooling and the head that it leaves open."""

    def __init__(self, config: R2HPConfig, signal_size: int) -> None:
        super().__init__()
        self.match = nn.Linear(config.state_size, config.state_size)
        self.hidden = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(2 * config.state_size, config.head_size))
        self.signals = nn.Linear(signal_size, config.head_size, bias=False) if signal_size else None
        self.output = nn.Linear(config.head_size, 1)

    def forward(self, review: Encoded, values: Encoded | None, signals: Tensor | None = None) -> Prediction:
        """Classify each review (B, T, D) against each of its values (B, S, M, D), or against none."""
        states = review.states[:, None]  # (B, 1, T, D)
        if values is not None:
            states = states + self.attend(review.states, values)  # (B, S, T, D), equation 8
        joined = Encoded(states, review.mask[:, None])
        hidden = self.hidden(torch.cat([joined.mean_pool(), joined.max_pool()], dim=-1))
        if self.signals is not None:
            hidden = hidden + self.signals(signals)[:, None]
        features = nn.functional.gelu(hidden)
        return Prediction(self.output(features)[..., 0].float(), features)

    def attend(self, states: Tensor, values: Encoded) -> Tensor:
        """Equations 5 to 7: for each review token, the value's states weighted by how they match it."""
        # Written out, since the fused attention kernel's backward pass is far slower at these sizes.
        matches = self.match(values.states).relu().flatten(1, 2) @ states.transpose(1, 2)  # (B, S * M, T)
        matches = matches.view(*values.mask.shape, -1) + additive_mask(values.mask, matches.dtype)[..., None]
        return matches.softmax(2).transpose(2, 3) @ values.states  # (B, S, T, D)
