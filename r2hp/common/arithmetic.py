"""Formulas that several parts share."""

import numpy as np

_NEAREST_TO_CERTAIN = 1e-6


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


def logit(probabilities: np.ndarray) -> np.ndarray:
    """The inverse of `sigmoid`, kept finite at 0 and 1."""
    bounded = probabilities.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
    return np.log(bounded / (1 - bounded))
