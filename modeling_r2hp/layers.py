"""Layers that more than one model, or more than one part of a model, uses.

Shapes throughout the package: B reviews of T tokens or W words, P products of K fields, S fields chosen
for each review, values of M tokens, embeddings of size E, and contextual states of size D.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, embedding, pad

from .token_ids import PAD

EXCLUDED = -1e4  # loses every max and softmax, and is finite in fp16
_TRIGRAM = 3


class Encoded(NamedTuple):
    states: Tensor  # (..., tokens, D); arbitrary where the mask is False
    mask: Tensor  # (..., tokens)

    def mean_pool(self) -> Tensor:
        weights = self.mask.to(self.states.dtype)[..., None, :]
        return (weights @ self.states)[..., 0, :].float() / self.mask.sum(-1, keepdim=True)

    def max_pool(self) -> Tensor:
        # `max` has a cheaper backward pass than `amax`.
        return (self.states + additive_mask(self.mask, self.states.dtype)[..., None]).max(-2).values


class BiLSTM(nn.Module):
    """A bidirectional LSTM over padded rows that padding cannot affect.

    The second direction reads each row reversed within its own length. This equals a packed
    `nn.LSTM`, which on a CPU cannot use the fused kernel and is several times slower.
    """

    def __init__(self, input_size: int, state_size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, state_size // 2)
        self.leftward = nn.LSTM(input_size, state_size // 2)

    def forward(self, embeddings: nn.Embedding, ids: Tensor, mask: Tensor) -> Encoded:
        rows, width = mask.shape
        lengths = mask.sum(1)
        step = torch.arange(width, device=mask.device)[:, None]
        row = torch.arange(rows, device=mask.device)
        mirror = torch.where(step < lengths, lengths - 1 - step, step)  # (T, B)
        inputs = embeddings(ids.t())  # (T, B, E)
        # Row lookups reverse and transpose in one pass, and far faster than `gather`.
        rightward, _ = self.rightward(inputs)
        leftward, _ = self.leftward(embedding(mirror * rows + row, inputs.flatten(0, 1)))
        leftward = embedding((mirror * rows + row).t(), leftward.flatten(0, 1))  # (B, T, D/2)
        return Encoded(torch.cat([rightward.transpose(0, 1), leftward], dim=-1), mask)


class TokenConvolution(nn.Module):
    """Each token's state from itself and its two neighbours: a much cheaper stand-in for `BiLSTM`."""

    def __init__(self, input_size: int, state_size: int) -> None:
        super().__init__()
        self.filters = nn.Linear(_TRIGRAM * input_size, state_size)

    def forward(self, embeddings: nn.Embedding, ids: Tensor, mask: Tensor) -> Encoded:
        ids = pad(ids, (1, 1), value=PAD)
        if not torch.jit.is_tracing():
            return Encoded(convolve(embeddings(ids), self.filters, _TRIGRAM).tanh(), mask)
        # The same sum, projected before the lookup: the graph's runtime then projects the vocabulary once, as it loads.
        weights = self.filters.weight.chunk(_TRIGRAM, dim=1)
        left, centre, right = (embeddings.weight @ weight.t() for weight in weights)
        total = embedding(ids[:, :-2], left) + embedding(ids[:, 1:-1], centre + self.filters.bias)
        return Encoded((total + embedding(ids[:, 2:], right)).tanh(), mask)


class NarrowConvolution(nn.Module):
    """Filters over every window of places that lies inside a row. A shorter row has one, padded with zeros."""

    def __init__(self, input_size: int, filters: int, window: int) -> None:
        super().__init__()
        self.window = window
        self.filters = nn.Linear(window * input_size, filters)

    def forward(self, inputs: Encoded) -> Encoded:
        """The inputs must be zero where their mask is False."""
        states = convolve(pad(inputs.states, (0, 0, 0, self.window - 1)), self.filters, self.window)
        count = (inputs.mask.sum(1, keepdim=True) - self.window + 1).clamp(min=1)
        return Encoded(states, torch.arange(states.size(1), device=states.device) < count)


def convolve(inputs: Tensor, filters: nn.Linear, window: int) -> Tensor:
    """Apply `filters` to every window of vectors in (B, T, E), joined end to end. Channels stay last, for speed."""
    weight = filters.weight.view(filters.out_features, 1, window, filters.in_features // window).permute(0, 3, 1, 2)
    return conv2d(inputs[:, None].permute(0, 3, 1, 2), weight, filters.bias).permute(0, 2, 3, 1).flatten(1, 2)


def traced_arange(count: Tensor) -> Tensor:
    """`arange` up to a number that stays a tensor, so that a traced graph follows it."""
    return torch.arange(count, device=count.device)  # type: ignore[call-overload]


def additive_mask(mask: Tensor, dtype: torch.dtype) -> Tensor:
    """0 where the mask is True and EXCLUDED elsewhere, to add before a max or a softmax."""
    return (~mask).to(dtype) * EXCLUDED


def compact(values: Tensor, kept: Tensor, max_width: int) -> Tensor:
    """Each row's kept values, moved left over any gaps and padded with zeros. Column 0 is spare, and zero."""
    place = kept.long().cumsum(1) * kept
    moved = pad(torch.zeros_like(values), (1, 0)).scatter(1, place, values * kept)
    return moved[:, : place.max().clamp(1, max_width) + 1]
