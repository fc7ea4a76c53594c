"""A simulation, with no real data: how soon the best reviews reach the top when shoppers vote on what they see."""

from collections.abc import Callable

import numpy as np

from r2hp.common.arithmetic import sigmoid
from r2hp.evaluation.orders import wilson_bound
from r2hp.ranking.groups import places_within
from r2hp.ranking.votes import log_merit

_PAGES, _WEEKS, _FIRST_REVIEWS, _TOP = 300, 104, 20, 5  # and one new review a week
_SHOPPERS_A_WEEK, _READING_ON = 40, 0.75  # the chance that a shopper goes on to the next review
_UP_CHANCE, _DOWN_CHANCE = 0.03, 0.01  # that a reader votes on a typical review
_QUALITY_SLOPE = 0.8  # on the log of those chances, for each standard deviation of quality
_CORRELATION, _SCORE_SPREAD = 0.5, 0.5  # of the score's logit with the true quality, and its standard deviation
_REPORTED_WEEKS = (4, 13, 26, 52, 104)
Rule = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
_RULES: dict[str, Rule] = {
    "r2hp": lambda scores, *rest: log_merit(scores, scores, *rest),
    "r2hp, with a useless score": lambda scores, *rest: log_merit(0 * scores + 0.5, 0 * scores + 0.5, *rest),
    "most votes": lambda scores, up, down, ages, pages: up,
    "Wilson's bound": lambda scores, up, down, ages, pages: wilson_bound(up, up + down),
}


def simulate() -> None:
    print(f"\nSimulated pages: % of the five truly best reviews that are in the top five, in weeks {_REPORTED_WEEKS}")
    for name, rule in _RULES.items():
        print(f"  {name:<28}" + " ".join(f"{100 * share:3.0f}" for share in _run(rule)))


def _run(rule: Rule) -> list[float]:
    """Every rule meets the same reviews. Of equal reviews the newest is shown first."""
    rng, size = np.random.default_rng(0), _FIRST_REVIEWS + _WEEKS
    quality, noise = rng.normal(size=(2, _PAGES * size))
    scores = sigmoid(_SCORE_SPREAD * (_CORRELATION * quality + (1 - _CORRELATION**2) ** 0.5 * noise))
    pages, posted = np.arange(_PAGES).repeat(size), np.tile((np.arange(size) - _FIRST_REVIEWS + 1).clip(0), _PAGES)
    (up, down), found = np.zeros((2, len(pages))), []
    for week in range(_WEEKS + 1):
        live = np.flatnonzero(posted <= week)
        ages = 7.0 * (week - posted[live])
        places = places_within(pages[live], -rule(scores[live], up[live], down[live], ages, pages[live]), ages)
        if week in _REPORTED_WEEKS:
            found.append(float((places < _TOP)[places_within(pages[live], -quality[live]) < _TOP].mean()))
        readers = _SHOPPERS_A_WEEK * _READING_ON**places
        up[live] += rng.poisson(readers * _UP_CHANCE * np.exp(_QUALITY_SLOPE * quality[live]))
        down[live] += rng.poisson(readers * _DOWN_CHANCE * np.exp(-_QUALITY_SLOPE * quality[live]))
    return found
