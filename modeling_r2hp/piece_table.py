"""What the general model knows about each piece of its vocabulary. It is fixed before training, and never learnt."""

from enum import IntEnum, auto
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from .configuration import GeneralConfig


class Trait(IntEnum):
    """A piece's column among its traits. Most are 0 or 1, so that a sum over a text is a count."""

    TOKEN = 0  # 1 for every piece that is text
    LETTERS = auto()  # its length in Latin letters' worth, so that a length means the same in every script
    RARITY = auto()  # minus the log of its probability
    TOPIC_WEIGHT = auto()  # the length of its topic vector
    WORD_START = auto()
    FRAGMENT = auto()  # a lone letter, which is what a word that no language has breaks into
    SYMBOL = auto()
    EXCLAMATION = auto()
    FULL_STOP = auto()  # ends a sentence if a word follows, as the point in "3.5" does not
    HARD_STOP = auto()  # always ends one
    TITLE_END = auto()
    LINE_END = auto()
    COMMA = auto()
    COLON = auto()
    QUESTION = auto()
    DIGIT = auto()
    UNIT = auto()  # a currency, per cent or degree sign
    BULLET = auto()


class PieceSums(NamedTuple):
    """The table's four blocks, each added up over the pieces of a text."""

    language: Tensor  # (..., language_size): the part of the word vectors in which languages differ
    style: Tensor  # the rest of them, in which common words count fully
    topic: Tensor  # (..., topic_size): word vectors without what reviews of one product differ in
    traits: Tensor  # (..., len(Trait))


class PieceTable(nn.Module):
    """Eight bits a number. Sums of integers are exact, so no score depends on the order of adding."""

    codes: Tensor
    scales: Tensor

    def __init__(self, config: GeneralConfig) -> None:
        super().__init__()
        self.sizes = [config.language_size, config.embedding_size - config.language_size, config.topic_size, len(Trait)]
        self.register_buffer("codes", torch.zeros(config.vocab_size, sum(self.sizes), dtype=torch.int8))
        self.register_buffer("scales", torch.ones(sum(self.sizes)))

    def fill(self, rows: PieceSums) -> None:
        values = torch.cat(rows, dim=1)
        self.scales.copy_(values.abs().amax(0).clamp(min=1e-6) / torch.iinfo(torch.int8).max)
        self.codes.copy_((values / self.scales).round())

    def forward(self, ids: Tensor) -> Tensor:
        """Each piece's word vector."""
        return torch.cat(self.blocks(embedding(ids, self.codes) * self.scales)[:2], dim=-1)

    def blocks(self, values: Tensor) -> PieceSums:
        return PieceSums(*values.split(self.sizes, dim=-1))

    def has(self, trait: Trait, ids: Tensor) -> Tensor:
        return self.codes[:, trait - len(Trait)].gather(0, ids) > 0

    def sums(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """The rows of `ids` added up over consecutive runs of the given lengths. `blocks` divides the result."""
        if not torch.jit.is_tracing():
            return sum_runs(embedding(ids, self.codes).float(), lengths) * self.scales
        running = embedding(pad(ids, (1, 0)), self.codes).int().cumsum(0, dtype=torch.int32)  # from PAD's row of zeros
        return _differences(running, lengths).float() * self.scales


def sum_runs(values: Tensor, lengths: Tensor) -> Tensor:
    """Rows (N, C) added up over consecutive runs of the given lengths, which may be zero."""
    if torch.jit.is_tracing():  # ONNX has no quick sum by index. Doubles keep a long running total exact enough.
        return _differences(pad(values, (0, 0, 1, 0)).double().cumsum(0), lengths).float()
    run = torch.arange(len(lengths), device=lengths.device).repeat_interleave(lengths)
    return values.new_zeros(len(lengths), values.size(1), dtype=torch.float).index_add_(0, run, values.float())


def _differences(running: Tensor, lengths: Tensor) -> Tensor:
    at_ends = embedding(pad(lengths.cumsum(0), (1, 0)), running)
    return at_ends[1:] - at_ends[:-1]
