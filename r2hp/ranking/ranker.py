"""Each review's rank among its product's: by merit, freshness and the mix of ratings."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dataset_scripts import InputError
from dataset_scripts.wanted import SCORING_ROLES

from ..common.choices import Order
from .groups import places_within, product_numbers
from .mix import keep_mix
from .votes import VotePrior, with_votes

COLUMNS = ["product_id", "rating", "date", "helpful_votes", "unhelpful_votes"]
_LEAST_MERIT = 1e-12


@dataclass(frozen=True)
class Ranker:
    order: str = Order.FAIR
    half_life: float | None = None  # in days

    def __post_init__(self) -> None:
        if self.order not in list(Order):
            raise InputError(f"--order {self.order}: choose one of {', '.join(Order)}.")
        if self.half_life is not None and not self.half_life > 0:
            raise InputError(f"--half-life {self.half_life}: it must be a positive number of days.")

    @property
    def roles(self) -> list[str]:
        """The columns that this order reads. No other can stop it."""
        votes = [] if self.order == Order.SCORE else ["helpful_votes", "unhelpful_votes", "total_votes"]
        return [*SCORING_ROLES, "product_id", *votes, *["date"] * bool(self.half_life)]

    def ranks(self, reviews: pa.Table, scores: np.ndarray, prior: VotePrior) -> np.ndarray:
        """Each review's place among its product's, from 1. Equal reviews keep their order."""
        products = product_numbers(reviews)
        merit = scores.astype(float)
        if self.order != Order.SCORE:
            merit = with_votes(merit, _floats(reviews["helpful_votes"]), _floats(reviews["unhelpful_votes"]), prior)
        merit = np.log(np.nan_to_num(merit).clip(min=_LEAST_MERIT))  # a row that could not be scored goes last
        if self.half_life:
            merit -= np.log(2) * _ages(_floats(reviews["date"].cast(pa.int32())), products) / self.half_life
        places = places_within(products, -merit)
        return 1 + (keep_mix(places, products, _floats(reviews["rating"])) if self.order == Order.FAIR else places)


def _ages(days: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Days before the product's newest review. An undated review is as old as the oldest."""
    newest, oldest = np.full((2, products.max(initial=0) + 1), np.nan)
    np.fmax.at(newest, products, days)
    np.fmin.at(oldest, products, days)
    return np.nan_to_num(newest[products] - np.where(np.isnan(days), oldest[products], days))


def _floats(column: pa.ChunkedArray) -> np.ndarray:
    return column.to_numpy().astype(float)
