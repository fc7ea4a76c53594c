"""How like each review is to the others on its page."""

from typing import NamedTuple

import numpy as np

from .evidence import UNIT

_ROWS_AT_ONCE = 20_000  # whole pages are taken together, up to about this many reviews


class Likeness(NamedTuple):
    cosines: np.ndarray  # between a review's direction and the sum of the others'
    usual: np.ndarray  # the mean of the others' own cosines
    others: np.ndarray  # how many count, by their weights


def likeness(directions: np.ndarray, pages: np.ndarray, weights: np.ndarray) -> Likeness:
    """`weights` says how far each review may speak for its page."""
    order, cosines = np.argsort(pages, kind="stable"), np.zeros(len(pages), np.float32)
    starts = np.flatnonzero(np.diff(pages[order], prepend=-1))
    bounds = starts[np.unique(starts // _ROWS_AT_ONCE, return_index=True)[1]]
    for rows in np.split(order, bounds[1:]) if len(order) else ():
        opens_page = np.diff(pages[rows], prepend=-1) > 0
        own, weight = directions[rows].astype(np.float32) / UNIT, weights[rows, None].astype(np.float32)
        others = np.add.reduceat(own * weight, np.flatnonzero(opens_page))[opens_page.cumsum() - 1]
        others -= own * weight
        cosines[rows] = np.einsum("ij,ij->i", own, others) / np.sqrt(np.einsum("ij,ij->i", others, others) + 1e-3)
    count = np.bincount(pages, weights)[pages] - weights
    total = np.bincount(pages, weights * cosines)[pages] - weights * cosines
    return Likeness(cosines, total / count.clip(1e-3), count)
