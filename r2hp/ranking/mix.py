"""Keeps a product's mix of ratings at the top of its reviews."""

import numpy as np

from .groups import places_within

CRITICAL, MIDDLING, POSITIVE = SENTIMENTS = range(3)
_STARS_BETWEEN_SENTIMENTS = (2.5, 3.5)


def keep_mix(places: np.ndarray, products: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """New places, in which every prefix of a product's rated reviews has its mix of ratings to within one.

    Reviews without a rating stay where they are, and the rated ones share out the other places.
    """
    rated = np.flatnonzero(~np.isnan(ratings))
    product, sentiment = products[rated], sentiments(ratings[rated])
    merit_place = places_within(product, places[rated])
    group = product * len(SENTIMENTS) + sentiment
    group_size, product_size = np.bincount(group)[group], np.bincount(product)[product]
    place_in_group = places_within(group, merit_place)

    # Sainte-Laguë's apportionment, which favours neither large nor small groups: the lowest quotient is seated first.
    quotient = (place_in_group + 0.5) / group_size
    apportioned = places_within(product, quotient, merit_place)

    # The best review leads, whatever its rating, unless that would put a later prefix out by a whole review.
    best_first = places_within(product, np.where(merit_place == 0, 0, quotient), merit_place)
    too_late = best_first * group_size >= (place_in_group + 1) * product_size
    too_early = (best_first + 1) * group_size <= place_in_group * product_size
    breaks_mix = np.bincount(product, too_late | too_early) > 0
    mixed = np.where(breaks_mix[product], apportioned, best_first)

    result = places.copy()
    result[rated[np.lexsort((mixed, product))]] = places[rated[np.lexsort((merit_place, product))]]
    return result


def sentiments(ratings: np.ndarray) -> np.ndarray:
    return np.digitize(ratings, _STARS_BETWEEN_SENTIMENTS)
