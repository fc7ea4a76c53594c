"""The selector's gradient (equation 10 of the paper)."""

import torch
from torch import Tensor

SAMPLED_FIELDS, ENTROPY_BONUS = 2, 0.01  # unless a recipe sets them


def sample_slots(policy: Tensor, samples: int) -> Tensor:
    """Draw (B, S) slots from log-probabilities (B, K), independently."""
    # A policy that is not a number must reach the loss, where it is reported. `multinomial` would raise on it.
    return torch.multinomial(policy.detach().exp().nan_to_num(1.0), samples, replacement=True)


def expected_loss(losses: Tensor, policy: Tensor, slots: Tensor) -> Tensor:
    """Each review's mean loss (B,), with an unbiased gradient for predictor and selector alike.

    The paper's "reward" is the predictor's loss (B, S), so the selector minimises it. A sample's
    baseline is the mean loss of the same review's other samples. That cancels how hard the review
    is, which would otherwise drown the small differences between its fields.
    """
    others = (losses.sum(1, keepdim=True) - losses) / (losses.shape[1] - 1)
    chosen = policy.gather(1, slots)
    return (losses + (losses - others).detach() * (chosen - chosen.detach())).mean(1)


def entropy(policy: Tensor) -> Tensor:
    return -(policy.exp() * policy).sum(1)
