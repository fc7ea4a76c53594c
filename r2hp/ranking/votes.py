"""A review's merit: its score, updated with its votes and its time on show. docs/ranking.md explains it."""

import numpy as np

from ..common.arithmetic import logit

_SCORE_POWER = 3.5  # the rate of up-votes that a score leads us to expect is in proportion to this power of it
_LEAST_SCORE = 1e-6
_RATE_PRIOR_VOTES = 1.5  # what that expectation is worth; with less, one stray vote puts "ok" first
_SHARE_PRIOR_VOTES = 8.0
_SHARE_POWER = 3
_HEAD_START_DAYS, _DAYS_IN_YEAR = 30, 365
_EXPOSURE_POWER = 0.5  # most votes come early, so four years on show count twice as much as one


def log_merit(
    scores: np.ndarray, approval: np.ndarray, up: np.ndarray, down: np.ndarray, ages: np.ndarray, pages: np.ndarray
) -> np.ndarray:
    """The log of the expected rate of up-votes, times the cube of the expected share of votes that are up-votes.

    Both priors are scaled to the page's own votes. So without down-votes every share is 1, and without any votes the
    order is the score's.
    """

    def page_total(values: np.ndarray) -> np.ndarray:
        return np.bincount(pages, values)[pages]

    exposure = ((ages + _HEAD_START_DAYS) / _DAYS_IN_YEAR) ** _EXPOSURE_POWER
    appeal = scores.clip(_LEAST_SCORE) ** _SCORE_POWER
    prior_rate = appeal * (page_total(up) + _RATE_PRIOR_VOTES) / page_total(appeal * exposure)
    # No votes in years is evidence, but only on a page where others get some.
    exposure = exposure * (page_total(up) > 0)
    rate = (_RATE_PRIOR_VOTES + up) / (_RATE_PRIOR_VOTES / prior_rate + exposure)

    liking = logit(approval)
    liking -= page_total(liking) / page_total(np.ones(len(pages)))
    odds_of_down = page_total(down) / (page_total(up) + _SHARE_PRIOR_VOTES) * np.exp(-liking)
    share = (_SHARE_PRIOR_VOTES / (1 + odds_of_down) + up) / (_SHARE_PRIOR_VOTES + up + down)
    return np.log(rate) + _SHARE_POWER * np.log(share)


def ages_in_days(days: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Before the product's newest review. An undated review is as old as the oldest, so without dates all are alike."""
    newest, oldest = np.full((2, products.max(initial=0) + 1), np.nan)
    np.fmax.at(newest, products, days)
    np.fmin.at(oldest, products, days)
    return np.nan_to_num(newest[products] - np.where(np.isnan(days), oldest[products], days))
