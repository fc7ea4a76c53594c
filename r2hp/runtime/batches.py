"""The loop that runs a model over tokenised reviews, for scoring, validation and explanations alike."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from typing import TypeVar

import numpy as np

from ..inputs.tokens import Batch, TokenisedReviews

Model = Callable[[Batch], dict[str, np.ndarray]]
_Output = TypeVar("_Output")


def run_batches(
    run: Callable[[Batch], _Output], tokens: TokenisedReviews, batches: list[np.ndarray], pool: Executor | None = None
) -> Iterator[tuple[np.ndarray, _Output]]:
    """Each batch's rows, and what `run` gives for them. A pool starts on all of them at once."""
    return zip(batches, (pool.map if pool else map)(lambda rows: run(tokens.batch(rows)), batches), strict=True)


def in_row_order(outputs: Sequence[tuple[np.ndarray, np.ndarray]], reviews: int) -> np.ndarray:
    """A row for each review, from at least one batch. It is zero for a review that was in none."""
    ordered = np.zeros((reviews, *outputs[0][1].shape[1:]), outputs[0][1].dtype)
    for rows, values in outputs:
        ordered[rows] = values
    return ordered
