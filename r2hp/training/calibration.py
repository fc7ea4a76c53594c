"""Fits what a score means as a probability."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

_LEAST_CONCENTRATION = 1e-6  # lgamma(0) is infinite


def fit_platt(logits: np.ndarray, outcomes: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """The slope and intercept that calibrate the logits. The slope is positive, so their order stays."""
    inputs, targets = torch.tensor(logits).double(), torch.tensor(outcomes).double()
    log_slope, intercept = _minimise(
        lambda fitted: binary_cross_entropy_with_logits(
            inputs * fitted[0].exp() + fitted[1],
            targets,
            None if weights is None else torch.tensor(weights),
            reduction="none",
        ),
        parameters=2,
    )
    return math.exp(log_slope), intercept


def beta_binomial_loss(share_logits: Tensor, strength: Tensor | float, up: Tensor, down: Tensor) -> Tensor:
    """The negative log-likelihood of the votes, but for a constant, when the true share is beta-distributed."""
    alpha = strength * share_logits.sigmoid() + _LEAST_CONCENTRATION
    beta = strength * (-share_logits).sigmoid() + _LEAST_CONCENTRATION
    return _log_beta(alpha, beta) - _log_beta(alpha + up, beta + down)


def _log_beta(alpha: Tensor, beta: Tensor) -> Tensor:
    return alpha.lgamma() + beta.lgamma() - (alpha + beta).lgamma()


def _minimise(losses: Callable[[Tensor], Tensor], parameters: int) -> list[float]:
    """A unit Gaussian prior holds the parameters near zero when reviews are few."""
    fitted = torch.zeros(parameters, dtype=torch.double, requires_grad=True)
    optimizer = torch.optim.LBFGS([fitted], max_iter=100, line_search_fn="strong_wolfe")

    def total() -> Tensor:
        optimizer.zero_grad()
        each = losses(fitted)
        loss = (each.sum() + fitted.square().sum() / 2) / len(each)
        loss.backward()
        return loss

    optimizer.step(total)
    return fitted.tolist()
