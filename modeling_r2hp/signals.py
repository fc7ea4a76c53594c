"""What models read beside an encoder's states: the rating, the review's structure and its bigrams."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from .configuration import R2HPConfig
from .segments import Fields
from .token_ids import LINE_END, MOST_STARS, PAD, START

_BIGRAM_MULTIPLIER = 1_000_003
_TRIGRAM_MULTIPLIERS = (32_749, 8_191, 127)  # primes, small enough that a hash fits in 32 bits
_BUCKETS = 2_039  # a prime, four times a long review
_STRUCTURE_SIGNALS = 5
_USUAL_LOG_LENGTH = 4  # of about 55 tokens; subtracted, so that a usual review's length is near 0
_SHARE_SCALE = 4  # gives the repeated and copied shares about the range of the other signals
_NO_OWNER = -2  # unlike any product, and unlike the -1 of the padding in `Fields.owners`


def signal_size(config: R2HPConfig) -> int:
    return (MOST_STARS + 1) * config.reads_rating + _STRUCTURE_SIGNALS * config.reads_structure


def review_signals(ids: Tensor, fields: Fields, product_index: Tensor, config: R2HPConfig) -> Tensor | None:
    """The rating and the structure of tidy reviews, as (B, signal_size)."""
    signals = []
    if config.reads_rating:
        signals.append(rating_signals(ids))
    if config.reads_structure:
        signals.append(structure(ids, fields, product_index, config))
    return torch.cat(signals, dim=1) if signals else None


def rating_signals(ids: Tensor) -> Tensor:
    """No rating, or one to five stars, as (B, 6)."""
    return (ids[:, :1] - START == torch.arange(MOST_STARS + 1, device=ids.device)).float()


def repeats_and_copies(ids: Tensor, fields: Fields, product_index: Tensor, selector: str) -> tuple[Tensor, Tensor]:
    """The tokens (B, T) that come again later in their review, and those that their product's fields also have.

    Each token stands for the trigram that it starts. Hash tables find both in a few passes. A shared bucket can hide a
    match, which the model learns to allow for.
    """
    present = ids != PAD
    trigrams, buckets = _hash_trigrams(ids)
    repeated = _repeated(trigrams, buckets, present)
    if selector == "none":
        return repeated, torch.zeros_like(present)
    return repeated, _copied(trigrams, buckets, fields, product_index) & present


def structure(ids: Tensor, fields: Fields, product_index: Tensor, config: R2HPConfig) -> Tensor:
    """How much a review says in its own words, in how many paragraphs, and how much it repeats or copies."""
    present = ids != PAD
    repeated, copied = repeats_and_copies(ids, fields, product_index, config.selector)
    tokens = present.sum(1)
    log_length = (present & ~repeated & ~copied).sum(1).clamp(min=1).float().log() - _USUAL_LOG_LENGTH
    paragraphs = (ids == LINE_END).sum(1).float().log1p()
    shares = [_SHARE_SCALE * part.sum(1) / tokens for part in (repeated, copied)]
    return torch.stack([log_length, log_length.square() / 2, paragraphs, *shares], dim=1)


class PieceWeights(nn.Module):
    """A linear model over the tokens of tidy reviews."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(size))

    def forward(self, ids: Tensor) -> Tensor:
        present = (ids[:, 1:] != PAD).float()
        return (_lookup(self.weight, self.features(ids)) * present).sum(1) / present.sum(1).clamp(min=1).sqrt()

    def features(self, ids: Tensor) -> Tensor:
        return ids[:, 1:]


class PairWeights(PieceWeights):
    """The same over hashed bigrams. The first holds the rating."""

    def features(self, ids: Tensor) -> Tensor:
        return (ids[:, :-1] * _BIGRAM_MULTIPLIER + ids[:, 1:]) % self.weight.numel()


def _repeated(trigrams: Tensor, buckets: Tensor, present: Tensor) -> Tensor:
    """The trigrams (B, T) that come again later in their review."""
    place = torch.arange(trigrams.size(1), dtype=torch.int32, device=trigrams.device).expand_as(trigrams)
    last_in_bucket = _table(trigrams.size(0), trigrams).scatter_reduce(1, buckets, place * present, "amax")
    last = last_in_bucket.gather(1, buckets)
    return (last != place) & (trigrams.gather(1, last.long()) == trigrams) & present


def _copied(trigrams: Tensor, buckets: Tensor, fields: Fields, product_index: Tensor) -> Tensor:
    """The trigrams (B, T) that their product's fields also have."""
    field_trigrams, field_buckets = _hash_trigrams(fields.ids)
    within_product = fields.owners == pad(fields.owners[2:], (0, 2), value=_NO_OWNER)
    places = fields.owners.clamp(min=0) * _BUCKETS + field_buckets
    table = _table(fields.mask.size(0), trigrams).flatten()
    table = table.scatter_reduce(0, places, field_trigrams * within_product, "amax")
    return _lookup(table, product_index[:, None] * _BUCKETS + buckets) == trigrams


def _hash_trigrams(ids: Tensor) -> tuple[Tensor, Tensor]:
    """The hash of the three tokens that start at each place, and its bucket."""
    padded, (first, second, third) = pad(ids, (0, 2)).int(), _TRIGRAM_MULTIPLIERS
    hashes = padded[..., :-2] * first + padded[..., 1:-1] * second + padded[..., 2:] * third
    return hashes, (hashes % _BUCKETS).long()


def _table(rows: int, like: Tensor) -> Tensor:
    return torch.zeros(rows, _BUCKETS, dtype=torch.int32, device=like.device)


def _lookup(table: Tensor, places: Tensor) -> Tensor:
    return table.gather(0, places.flatten()).view_as(places)  # its backward pass is far faster than indexing's
