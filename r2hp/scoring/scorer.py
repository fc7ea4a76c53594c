"""Scores and ranks reviews with a trained model."""

from collections.abc import Iterator
from os import PathLike
from types import SimpleNamespace
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.reviews import ReviewFile
from dataset_scripts.tables.base import BATCH_ROWS, Rows

from ..checkpoints.locating import BUNDLED, locate, read_config
from ..common.choices import Order
from ..explaining.explanation import Explanation, explain
from ..explaining.selections import reads_metadata
from ..inputs.texts import Product, Texts, read_table
from ..ranking.groups import product_numbers
from ..ranking.ranker import Ranker
from ..ranking.votes import VotePrior
from ..runtime.engine import Engine


class Ranked(TypedDict):
    index: int  # in the reviews that were given
    product_id: str
    rank: int
    helpfulness: float
    text: str


class Scorer:
    """A review's score depends on that review and its product, never on the others that it comes with.

    Threads may share one Scorer.
    """

    def __init__(self, engine: Engine, config: dict[str, Any]) -> None:
        self.engine, self.config = engine, SimpleNamespace(**config)
        self.vote_prior = VotePrior(*self.config.vote_prior)

    @classmethod
    def from_pretrained(
        cls,
        name: str | PathLike[str] = BUNDLED,
        device: str | None = None,
        *,
        revision: str | None = None,
        threads: int | None = None,
    ) -> "Scorer":
        """Load the bundled checkpoint, a folder or a Hub repository, on a GPU if there is one."""
        folder = locate(f"{name}@{revision}" if revision else name)
        return cls(Engine.load(folder, device, threads), read_config(folder))

    def score(
        self, reviews: Any, product: Product = None, *, products: Any = None, options: ReadOptions | None = None
    ) -> np.ndarray:
        """Each review's helpfulness from 0 to 1, in the order given.

        Args:
            reviews: a list of texts, or of dictionaries with `text` and optionally `title` and `rating`;
                or a DataFrame, a Dataset or a file's `Path`, with columns as for the `r2hp` command.
            product: the metadata of every review's product, or a list with one product for each review.
            products: a table of products, to be joined to the reviews by product id.
        """
        return self.engine.scores(Texts.read(reviews, product, products, options))

    def rank(
        self,
        reviews: Any,
        product: Product = None,
        top_k: int | None = None,
        *,
        order: str = Order.FAIR,
        half_life: float | None = None,
        products: Any = None,
        options: ReadOptions | None = None,
    ) -> list[Ranked]:
        """Each product's reviews in display order, or the first `top_k` of them.

        Reviews are given as for `score`, and may also have votes, a `date` and a `product_id`.
        """
        if top_k is not None and top_k < 1:
            raise InputError(f"top_k must be at least 1, not {top_k}.")
        ranker = Ranker(order, half_life)
        table = read_table(reviews, product, products, options, ranker.roles)
        scores = self.engine.scores(Texts.of(table, product))
        ranks = ranker.ranks(table, scores, self.vote_prior)
        rows = np.lexsort((ranks, product_numbers(table)))
        rows = rows[ranks[rows] <= (top_k or len(rows))]
        product_ids, texts = (table[column].take(rows).to_pylist() for column in ("product_id", "text"))
        return [
            Ranked(
                index=int(row), product_id=product_id, rank=int(ranks[row]), helpfulness=float(scores[row]), text=text
            )
            for row, product_id, text in zip(rows, product_ids, texts, strict=True)
        ]

    def explain(self, review: str | dict[str, Any], product: Product = None) -> Explanation:
        """One review's score, the field that it was read against, and what each word added."""
        (explanation,) = self._explain(Texts.read([review], product))
        return explanation

    def explain_table(self, reviews: pa.Table) -> list[Explanation]:
        """`explain` for each row of a review table."""
        return self._explain(Texts.of(reviews))

    def _explain(self, texts: Texts) -> list[Explanation]:
        reads_fields = reads_metadata(self.config)
        return [explain(self.engine, pair["text"], pair["text_pair"], reads_fields) for pair in texts.pairs()]

    def score_table(self, reviews: pa.Table) -> np.ndarray:
        """`score` for rows that are already a review table."""
        parts = (reviews.slice(start, BATCH_ROWS) for start in range(0, max(len(reviews), 1), BATCH_ROWS))
        return np.concatenate([scores for _, scores in self.engine.stream((None, Texts.of(part)) for part in parts)])

    def score_file(self, file: ReviewFile) -> Iterator[tuple[Rows, pa.Table, np.ndarray]]:
        """A batch at a time. A row of a published corpus that is too damaged to read scores NaN."""
        tables = ((rows, pa.Table.from_batches([batch])) for rows, batch in file.batches())
        for (rows, reviews), scores in self.engine.stream((part, Texts.of(part[1])) for part in tables):
            scores[list(rows.unreadable)] = np.nan
            yield rows, reviews, scores
