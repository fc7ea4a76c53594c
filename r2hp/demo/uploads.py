"""One visitor's files, read and ranked. Nothing here knows of Gradio."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.notices import Notice, collecting_notices
from dataset_scripts.reviews import ReviewFile
from dataset_scripts.several import open_as_one

from ..ranking.ranker import Ranker
from ..scoring.scored_files import RankedFile, product_name
from ..scoring.scorer import Scorer

KEPT_SECONDS = 3_600
MOST_PRODUCTS_LISTED = 2_000  # a longer list makes a browser stall
_REVIEWS_AT_ONCE = 50
_RANKER = Ranker()


@dataclass
class Upload:
    reviews: Path
    products: Path | None
    options: ReadOptions  # only what the visitor chose; the readers find the rest
    file: ReviewFile | None = None  # it may have opened, though a later row was bad
    columns: list[str] = field(default_factory=list)
    ranked: "RankedPages | None" = None
    notices: list[Notice] = field(default_factory=list)
    error: InputError | None = None

    def rank(self, scorer: Scorer) -> None:
        with collecting_notices() as notices:
            try:
                self.file = open_as_one([self.reviews], self.products, self.options, _RANKER.wanted)
                self.ranked = RankedPages(RankedFile.of(scorer, self.file, _RANKER))
            except InputError as error:
                self.error = error
        # The controls show which columns were chosen.
        self.notices = [each for each in notices if each.level > logging.INFO or "text=" not in each.message]
        self.columns = self.file.layout.columns if self.file else self._columns_of_refused_file()

    def without_paths(self, message: str) -> str:
        for path in filter(None, (self.reviews, self.products)):
            message = message.replace(str(path), path.name)
        return message

    def _columns_of_refused_file(self) -> list[str]:
        with collecting_notices(), suppress(InputError):
            return open_as_one([self.reviews], None, self.options, wanted=()).layout.columns
        remedy = self.error and self.error.remedy
        return list(remedy.choices) if remedy and remedy.option == "columns" else []


@dataclass(frozen=True)
class RankedPages:
    """A ranked file, a product at a time. Products go by their numbers in the ranking."""

    whole: RankedFile

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.whole.ranking.pages, self.whole.ranking.ranks > 0).astype(int)

    @cached_property
    def names(self) -> dict[int, str]:
        """Of the products with most reviews, largest first."""
        ranking = self.whole.ranking
        firsts = np.flatnonzero(ranking.ranks == 1)
        firsts = firsts[np.argsort(-self.sizes[ranking.pages[firsts]], kind="stable")[:MOST_PRODUCTS_LISTED]]
        return {review["page"]: _name_and_id(review) for review in self.whole.rows(firsts)}

    def has(self, column: str) -> bool:
        """Whether the order had anything to go by in a column of the review table."""
        return bool((self.whole.reviews.numbers(column) > 0).any())

    def parts(self, product: int) -> dict[str, np.ndarray]:
        """A product's rows in rank order, a screenful at a time; and then its flagged ones again, alone."""
        ranking = self.whole.ranking
        rows = np.flatnonzero((ranking.pages == product) & (ranking.ranks > 0))
        rows = rows[np.argsort(ranking.ranks[rows])]
        return {
            f"{kind} {start + 1:,} to {min(start + _REVIEWS_AT_ONCE, len(some)):,} of {len(some):,}": some[start:][
                :_REVIEWS_AT_ONCE
            ]
            for kind, some in (("Reviews", rows), ("Flagged", rows[ranking.flag_numbers[rows] > 0]))
            for start in range(0, len(some), _REVIEWS_AT_ONCE)
        }

    def read(self, product: int, rows: np.ndarray) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The product's best positive and best critical review, and the reviews at `rows`."""
        pair = np.flatnonzero((self.whole.ranking.pages == product) & (self._featured != ""))
        reviews = self.whole.rows(np.concatenate([pair, rows]))
        return dict(zip(self._featured[pair], reviews, strict=False)), reviews[len(pair) :]

    @cached_property
    def _featured(self) -> np.ndarray:
        featured = replace(_RANKER, featured=True).rank(self.whole.reviews).featured if self.has("rating") else None
        return np.full(len(self.whole.reviews), "") if featured is None else featured


def _name_and_id(review: dict[str, Any]) -> str:
    name, product_id = product_name(review), review["product_id"]
    return f"{name[:80]} ({product_id[:40]})" if product_id and name != product_id else name[:80] or "No product named"
