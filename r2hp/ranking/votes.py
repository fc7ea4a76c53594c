"""A review's merit: its score, updated with the votes that it has."""

from typing import NamedTuple

import numpy as np

from ..common.arithmetic import logit, sigmoid


class VotePrior(NamedTuple):
    """The belief about a review's vote share before any votes, fitted on validation products."""

    slope: float  # from the score's logit to the share's
    intercept: float
    strength: float  # in votes' worth


def with_votes(scores: np.ndarray, up: np.ndarray, down: np.ndarray, prior: VotePrior) -> np.ndarray:
    """What to expect of a review's next votes, given its score and its votes so far."""
    up = np.nan_to_num(up)
    if np.isnan(down).all():
        return scores * (1 + up)  # the mean of a Poisson rate whose prior is exponential
    prior_share = sigmoid(prior.slope * logit(scores) + prior.intercept)
    return (prior.strength * prior_share + up) / (prior.strength + up + np.nan_to_num(down))
