"""Finds copies and near copies in linear time, from a MinHash signature of each review's pairs of words."""

import numpy as np

from .groups import combined

_BINS, _BAND = 32, 4  # a signature has a byte for each bin, and two that share a band of bins are compared
_EMPTY = np.iinfo(np.uint32).max
_MULTIPLIERS = np.uint32(2_654_435_761), np.uint32(2_246_822_519)  # odd, and they mix bits well
_NEAR = 0.7  # the share of their pairs of words that near copies have in common
_SHORTEST_BODY = 12  # pieces; a shorter text is told apart by its title too


def signatures(ids: np.ndarray, is_word: np.ndarray, title_end: int) -> np.ndarray:
    """(B, bins) for padded token ids (B, T). `is_word` marks the vocabulary's pieces that are not punctuation."""
    kept = is_word[ids]
    in_body = kept & (np.arange(ids.shape[1]) >= (ids == title_end).argmax(1)[:, None])
    kept = np.where(in_body.sum(1, keepdims=True) >= _SHORTEST_BODY, in_body, kept)
    review, words = np.arange(len(ids)).repeat(kept.sum(1)), ids[kept].astype(np.uint32)
    following = np.append(words[1:] * (review[1:] == review[:-1]), np.uint32(0))[: len(words)]
    hashes = (words << 16 | following) * _MULTIPLIERS[0]
    hashes = (hashes ^ hashes >> 15) * _MULTIPLIERS[1]
    hashes ^= hashes >> 13
    smallest = np.full(len(ids) * _BINS, _EMPTY, np.uint32)
    np.minimum.at(smallest, review * _BINS + hashes % _BINS, hashes)
    return np.where(smallest == _EMPTY, 0, 1 + smallest // _BINS % 255).astype(np.uint8).reshape(-1, _BINS)


def find_copies(signatures: np.ndarray, pages: np.ndarray, sentiments: np.ndarray) -> np.ndarray:
    """Which reviews repeat an earlier one of their page.

    A near copy must share its sentiment too, since one "not" can turn praise into criticism.
    """
    bands = np.ascontiguousarray(signatures).view(f"u{_BAND}").T
    rows, has_words = np.arange(len(pages)), signatures.any(1)
    is_copy = _first_alike(pages, *bands) != rows
    alike = combined(pages, sentiments)
    for band in bands:
        first = _first_alike(alike, band)
        unsure = np.flatnonzero((first != rows) & ~is_copy & (band > 0))
        own, other = signatures[unsure], signatures[first[unsure]]
        is_copy[unsure] = ((own == other) & (own > 0)).sum(1) >= _NEAR * ((own > 0) | (other > 0)).sum(1)
    return is_copy & has_words


def _first_alike(*keys: np.ndarray) -> np.ndarray:
    numbers = combined(*keys)
    first = np.empty(numbers.max(initial=-1) + 1, np.int64)
    first[numbers[::-1]] = np.arange(len(numbers))[::-1]
    return first[numbers]
