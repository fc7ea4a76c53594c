"""Keeps a product's mix of ratings at the top of its reviews."""

import numpy as np

from .groups import places_within

CRITICAL, MIDDLING, POSITIVE = range(3)


def keep_mix(places: np.ndarray, products: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """New places, in which every prefix of a product's rated reviews has its mix of ratings to within one.

    Reviews without a rating stay where they are, and the rated ones share out the other places.
    """
    rated = np.flatnonzero(~np.isnan(ratings))
    product, sentiment = products[rated], sentiments(ratings[rated])
    merit_place = places_within(product, places[rated])
    group = product * 3 + sentiment
    size, turn = np.bincount(group)[group], places_within(group, merit_place)
    due = (turn + 0.5) / size  # Sainte-Laguë's apportionment, which favours neither large nor small groups

    # The best review leads, whatever its rating, unless that would put a later prefix out by a whole review.
    led = places_within(product, np.where(merit_place == 0, 0, due), merit_place)
    total = np.bincount(product)[product]
    upset = np.bincount(product, (led * size >= (turn + 1) * total) | ((led + 1) * size <= turn * total))
    mixed = np.where(upset[product] > 0, places_within(product, due, merit_place), led)

    result = places.copy()
    result[rated[np.lexsort((mixed, product))]] = places[rated[np.lexsort((merit_place, product))]]
    return result


def sentiments(ratings: np.ndarray) -> np.ndarray:
    return np.digitize(ratings, (2.5, 3.5))
