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
from ..inputs.texts import Texts, marking_unreadable
from ..ranking.ranker import Ranker, Ranking
from ..ranking.scored import ScoredReviews
from .scorer import Scorer

_SCORES = [pa.field(name, pa.float64()) for name in ("helpfulness", "approval")]
_RANK, _FLAG, _FEATURED = pa.field("rank", pa.int64()), pa.field("flag", pa.string()), pa.field("featured", pa.string())
_EXPLANATION = [
    *(pa.field(name, pa.string()) for name in ("field", "field_probabilities", "raised_by", "lowered_by", "sentences")),
    pa.field("due_to_length", pa.float64()),
    _FLAG,
    pa.field("hints", pa.string()),
]


def scored_table(scorer: Scorer, file: ReviewFile, explain: bool = False, approval: bool = False) -> Table:
    fields = _SCORES[: 1 + approval]

    def scored() -> Iterator[tuple[Rows, list[pa.Array]]]:
        for rows, reviews, scores in scorer.score_file(file):
            explained = _explanation_columns(scorer.explain_table(reviews)) if explain else ()
            yield rows, [*(_score_column(scores[field.name]) for field in fields), *explained]

    return ExtendedTable(file.table, [*fields, *_EXPLANATION * explain], scored)


@dataclass(frozen=True)
class RankedFile:
    """Only the small columns are held; the rows are read again when they are wanted."""

    file: ReviewFile
    reviews: ScoredReviews
    ranking: Ranking

    @classmethod
    def of(cls, scorer: Scorer, file: ReviewFile, ranker: Ranker) -> "RankedFile":
        """`file` must have been opened with `ranker.wanted`."""
        tables = (pa.Table.from_batches([marking_unreadable(rows, batch)]) for rows, batch in file.batches())
        reviews = scorer.read(((table, Texts.of(table)) for table in tables), ranker.junk_flags)
        return cls(file, reviews, ranker.rank(reviews))

    def table(self) -> Table:
        """The kept rows in the file's order."""
        columns = self.added_columns()

        def ranked() -> Iterator[tuple[Rows, list[pa.Array]]]:
            for start, rows in self._numbered_batches():
                places = np.flatnonzero(self.ranking.kept[start : start + len(rows)])
                added = [column.take(start + places) for column in columns.values()]
                yield rows if len(places) == len(rows) else rows.take(places), added

        return ExtendedTable(self.file.table, list(columns), ranked)

    def rows(self, wanted: np.ndarray) -> list[dict[str, Any]]:
        """Some rows as reviews, in the order asked for, each with its `helpfulness`, `rank`, `flag` and `page`."""
        found: dict[int, dict[str, Any]] = {}
        for start, rows in self._numbered_batches():
            if len(here := wanted[(start <= wanted) & (wanted < start + len(rows))]):
                found.update(zip(here.tolist(), self.file.convert(rows.take(here - start)).to_pylist(), strict=True))
        columns = {field.name: column for field, column in self.added_columns().items()} | {"page": self.ranking.pages}
        added = pa.table(columns).take(wanted).to_pylist()
        return [found[row] | more for row, more in zip(wanted.tolist(), added, strict=True)]

    def added_columns(self) -> dict[pa.Field, pa.Array]:
        ranking = self.ranking
        columns = {
            _SCORES[0]: _score_column(self.reviews.helpfulness),
            _RANK: pa.array(ranking.ranks, mask=ranking.ranks == 0),
            _FLAG: ranking.flags,
        }
        return columns | ({} if ranking.featured is None else {_FEATURED: pa.array(ranking.featured, pa.string())})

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
            to_json([[text, round(weight, 3)] for text, weight in each["sentences"]]).decode(),
            round(each["length"], 3),
            each["flag"],
            " | ".join(each["hints"]),
        )
        for each in explanations
    ]
    return [pa.array([row[at] for row in rows], field.type) for at, field in enumerate(_EXPLANATION)]
