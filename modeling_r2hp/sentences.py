"""Reads reviews a sentence at a time. N is the number of sentences in a batch, which are laid end to end."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from .piece_table import PieceTable, Trait, sum_runs
from .token_ids import LINE_END, PAD

_LONGEST_SENTENCE = 32  # tokens; text without punctuation is cut into runs of this many


class Sentences(NamedTuple):
    sums: Tensor  # (N, the table's width)
    repeated: Tensor  # (N,): the share of its tokens that come again later in the review
    copied: Tensor  # (N,): the share that is copied from the product's metadata
    review: Tensor  # (N,): the review that each is part of
    place: Tensor  # (N,): of its first token in that review
    counts: Tensor  # (B,): each review's number of sentences, at least 1

    @classmethod
    def split(cls, ids: Tensor, repeated: Tensor, copied: Tensor, table: PieceTable) -> "Sentences":
        """`ids` are tidy reviews (B, T), and the masks mark tokens of theirs."""
        places = (ids != PAD).flatten().nonzero()[:, 0]
        tokens, review = ids.flatten().gather(0, places), places.div(ids.size(1), rounding_mode="trunc")
        starts = _starts(tokens, review, table).nonzero()[:, 0]
        lengths = torch.cat([starts[1:], (tokens * 0 + 1).sum(0, keepdim=True)]) - starts
        marks = torch.stack([mask.flatten().gather(0, places) for mask in (repeated, copied)], dim=1)
        repeated, copied = (sum_runs(marks.float(), lengths) / lengths[:, None]).unbind(1)
        review = review.gather(0, starts)
        counts = (ids[:, 0] * 0).scatter_add(0, review, review * 0 + 1)
        return cls(
            table.sums(tokens, lengths),
            repeated,
            copied,
            review,
            places.gather(0, starts) - review * ids.size(1),
            counts,
        )

    def total(self, values: Tensor) -> Tensor:
        """One row for each sentence (N, C), added up over each review (B, C)."""
        return sum_runs(values, self.counts)

    def with_neighbours(self, values: Tensor) -> Tensor:
        """Each row (N, C) plus those of the sentences before and after it in its review."""
        follows = (self.place > 0)[:, None]
        return values + pad(values[:-1], (0, 0, 1, 0)) * follows + pad((values * follows)[1:], (0, 0, 0, 1))


def _starts(tokens: Tensor, review: Tensor, table: PieceTable) -> Tensor:
    """Which of the tokens open a sentence. A line end belongs to the sentence before it."""
    previous = pad(tokens[:-1], (1, 0))
    after_stop = table.has(Trait.FULL_STOP, previous) & table.has(Trait.WORD_START, tokens)
    opens = (after_stop | table.has(Trait.HARD_STOP, previous)) & (tokens != LINE_END)
    opens = opens | (review != pad(review[:-1], (1, 0), value=-1))
    place = (tokens * 0 + 1).cumsum(0) - 1
    place_in_sentence = place - opens.nonzero()[:, 0].gather(0, opens.long().cumsum(0) - 1)
    return place_in_sentence.fmod(_LONGEST_SENTENCE) == 0
