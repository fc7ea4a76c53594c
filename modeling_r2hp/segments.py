"""Finds the structure in token ids: a review's rating and words, a product's keys and values."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from .layers import compact, traced_arange
from .token_ids import FIRST_PIECE, KEY_END, LINE_END, PAD, START


def tidy_reviews(ids: Tensor, max_tokens: int, reads_rating: bool) -> Tensor:
    """One opening token that holds the rating, then the words with single line ends, moved left over any gaps."""
    is_opening, is_text = _roles(ids)
    opening = (ids * is_opening * int(reads_rating)).amax(1, keepdim=True).clamp(min=START)
    tidy = torch.cat([opening, compact(ids, is_text, max_tokens)[:, 1:]], dim=1)
    return tidy * ~((tidy == LINE_END) & (pad(tidy[:, 1:], (0, 1)) == PAD))


def in_given_places(states: Tensor, tidy: Tensor, ids: Tensor) -> Tensor:
    """The states (B, T, D) of `tidy` reviews, each moved back to where its token is in `ids`. The rest are zero."""
    is_opening, is_text = _roles(ids)
    unread = tidy.size(1)
    places = torch.where(is_text | is_opening, is_text.cumsum(1) * is_text, unread).clamp(max=unread)
    states = pad(states * (tidy != PAD)[..., None], (0, 0, 0, 1))
    return states.take_along_dim(places[..., None], dim=1)


def _roles(ids: Tensor) -> tuple[Tensor, Tensor]:
    """The tokens that open a review, and those that are its words or the single line ends between them."""
    is_opening, is_line_end = (ids >= START) & (ids < FIRST_PIECE), ids == LINE_END
    is_word = (ids != PAD) & ~is_line_end & ~is_opening
    return is_opening, is_word | (is_line_end & pad(is_word[:, :-1], (1, 0)))


class Fields(NamedTuple):
    """The `key: value` lines of P products, as spans of one run of tokens.

    Field 0 is the null field, with an empty key and value. It is the only field of a product
    without metadata.
    """

    ids: Tensor  # (tokens,)
    owners: Tensor  # (tokens,): each token's product
    key_spans: Tensor  # (fields, 2): start and stop
    value_spans: Tensor  # (fields, 2)
    of_product: Tensor  # (P, K): field numbers
    mask: Tensor  # (P, K)

    @classmethod
    def split(cls, ids: Tensor, owners: Tensor, products: Tensor, max_fields: int) -> "Fields":
        """`owners` gives each token's product, in ascending order."""
        ids, owners = pad(ids, (1, 1), value=LINE_END), pad(owners, (1, 1), value=-1)
        in_line = ids != LINE_END
        continues = in_line[:-1] & in_line[1:] & (owners[:-1] == owners[1:])
        start = (in_line[1:] & ~continues).nonzero()[:, 0] + 1
        stop = (in_line[:-1] & ~continues).nonzero()[:, 0] + 1

        is_colon = ids == KEY_END
        first_colon = pad(is_colon.nonzero()[:, 0], (0, 1))[is_colon.long().cumsum(0)[start - 1]]
        has_key = (start <= first_colon) & (first_colon < stop)  # a line without a colon is all value
        key_spans = torch.stack([start, torch.where(has_key, first_colon, start)], dim=1)
        value_spans = torch.stack([torch.where(has_key, first_colon + 1, start), stop], dim=1)

        counts = (traced_arange(products) * 0).scatter_add(0, owners[start], start * 0 + 1)[:, None]
        slot = traced_arange(counts.max().clamp(1, max_fields))
        of_product = (counts.cumsum(0) - counts + slot + 1) * (slot < counts)
        null_first = (0, 0, 1, 0)
        return cls(
            ids,
            owners,
            pad(key_spans, null_first),
            pad(value_spans, null_first),
            of_product,
            slot < counts.clamp(min=1),
        )

    def read(self, spans: Tensor, max_tokens: int) -> tuple[Tensor, Tensor]:
        """The padded ids of `spans`, and their mask. An empty span reads as one PAD."""
        start, lengths = spans[:, :1], spans[:, 1:] - spans[:, :1]
        offset = traced_arange(lengths.max().clamp(1, max_tokens))
        inside = offset < lengths
        return self.ids[(start + offset) * inside] * inside, offset < lengths.clamp(min=1)
