"""A user's own rows, with scores, explanations or ranks added."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from dataset_scripts.reviews import ReviewFile
from dataset_scripts.tables.base import Rows, Table, to_json
from dataset_scripts.tables.extended import ExtendedTable

from ..explaining.explanation import Explanation, strongest
from ..ranking.groups import product_numbers
from ..ranking.ranker import COLUMNS, Ranker
from .scorer import Scorer

_HELPFULNESS, _RANK = pa.field("helpfulness", pa.float64()), pa.field("rank", pa.int64())
_EXPLANATION = [pa.field(name, pa.string()) for name in ("field", "field_probabilities", "raised_by", "lowered_by")]


def scored_table(scorer: Scorer, file: ReviewFile, explain: bool = False) -> Table:
    def scored() -> Iterator[tuple[Rows, list[pa.Array]]]:
        for rows, reviews, scores in scorer.score_file(file):
            yield (
                rows,
                [_score_column(scores), *(_explanation_columns(scorer.explain_table(reviews)) if explain else ())],
            )

    return ExtendedTable(file.table, [_HELPFULNESS, *_EXPLANATION * explain], scored)


@dataclass(frozen=True)
class RankedFile:
    """Only the small columns are held; the rows are read again when they are wanted."""

    file: ReviewFile
    reviews: pa.Table
    scores: np.ndarray
    ranks: np.ndarray
    kept: np.ndarray

    @classmethod
    def of(cls, scorer: Scorer, file: ReviewFile, ranker: Ranker, top: int | None) -> "RankedFile":
        parts = [(table.select(COLUMNS), scores) for _, table, scores in scorer.score_file(file)]
        reviews, scores = pa.concat_tables(part for part, _ in parts), np.concatenate([part for _, part in parts])
        ranks = ranker.ranks(reviews, scores, scorer.vote_prior)
        return cls(file, reviews, scores, ranks, ranks <= (top or len(ranks)))

    def table(self) -> Table:
        """The kept rows in the file's order."""

        def ranked() -> Iterator[tuple[Rows, list[pa.Array]]]:
            for start, rows in self._numbered_batches():
                places = np.flatnonzero(self.kept[start : start + len(rows)])
                added = [_score_column(self.scores[start + places]), pa.array(self.ranks[start + places])]
                yield rows if len(places) == len(rows) else rows.take(places), added

        return ExtendedTable(self.file.table, [_HELPFULNESS, _RANK], ranked)

    def first(self, count: int) -> list[dict[str, Any]]:
        """The first kept reviews, product by product in display order, each with its `rank` and `helpfulness`."""
        order = np.lexsort((self.ranks, product_numbers(self.reviews)))
        wanted = order[self.kept[order]][:count].tolist()
        found: dict[int, dict[str, Any]] = {}
        for start, rows in self._numbered_batches():
            if here := [row for row in wanted if start <= row < start + len(rows)]:
                found.update(zip(here, self.file.convert(rows.take(np.array(here) - start)).to_pylist(), strict=True))
        return [found[row] | {"rank": int(self.ranks[row]), "helpfulness": float(self.scores[row])} for row in wanted]

    def _numbered_batches(self) -> Iterator[tuple[int, Rows]]:
        start = 0
        for rows in self.file.table.batches():
            yield start, rows
            start += len(rows)


def product_name(review: dict[str, Any]) -> str:
    names = (field["value"] for field in review["metadata"] if field["key"].lower() in ("title", "name"))
    return next(names, review["product_id"])


def _score_column(scores: np.ndarray) -> pa.Array:
    return pa.array(scores.astype(float).round(6), mask=np.isnan(scores))


def _explanation_columns(explanations: list[Explanation]) -> list[pa.Array]:
    rows = [
        (
            each["field"],
            to_json({key: round(chance, 3) for key, chance in each["fields"].items()}).decode(),
            *("; ".join(f"{word.text} ({word.weight:+.3f})" for word in words) for words in strongest(each)),
        )
        for each in explanations
    ]
    return [pa.array([row[at] for row in rows], pa.string()) for at in range(len(_EXPLANATION))]
