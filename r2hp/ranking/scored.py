"""All that ranking needs to know of some reviews, without their texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .evidence import Evidence
from .mix import CRITICAL, sentiments

BLANK = "blank"  # a column
_TEXT_COLUMNS = ("review_id", "category", "title", "text", "metadata", "split")
_SHORTEST_TITLE = 12  # bytes; a shorter one, such as "Five Stars", does not make up for a missing text


@dataclass(frozen=True)
class ScoredReviews:
    columns: pa.Table  # the review table's small ones, those that were asked for beside it, and BLANK
    helpfulness: np.ndarray  # NaN for a row that is no review, such as a row of totals
    approval: np.ndarray  # the helpfulness again, from a model that has only one output
    evidence: Evidence

    @classmethod
    def join(cls, parts: Sequence["ScoredReviews"]) -> "ScoredReviews":
        evidence = zip(*(part.evidence for part in parts), strict=True)
        return cls(
            pa.concat_tables(part.columns for part in parts),
            np.concatenate([part.helpfulness for part in parts]),
            np.concatenate([part.approval for part in parts]),
            Evidence(*(None if arrays[0] is None else np.concatenate(arrays) for arrays in evidence)),  # type: ignore[arg-type]
        )

    def __len__(self) -> int:
        return len(self.helpfulness)

    def take(self, rows: np.ndarray) -> "ScoredReviews":
        evidence = Evidence(*(None if array is None else array[rows] for array in self.evidence))  # type: ignore[arg-type]
        return ScoredReviews(self.columns.take(rows), self.helpfulness[rows], self.approval[rows], evidence)

    def with_votes(self, up: np.ndarray, down: np.ndarray) -> "ScoredReviews":
        columns = self.columns.drop_columns(["helpful_votes", "unhelpful_votes"])
        columns = columns.append_column("helpful_votes", pa.array(up)).append_column("unhelpful_votes", pa.array(down))
        return replace(self, columns=columns)

    def numbers(self, column: str) -> np.ndarray:
        """With NaN for a blank. A date is a number of days."""
        cells = self.columns[column]
        return (cells.cast(pa.int32()) if pa.types.is_date(cells.type) else cells).to_numpy().astype(float)


def small_columns(reviews: pa.Table) -> pa.Table:
    """A review is blank without a letter or a digit, unless its title says something. A critic's title always does."""
    has_text, has_title = (
        pc.match_substring_regex(reviews[name], r"[\pL\pN]").to_numpy() for name in ("text", "title")
    )
    is_critical = sentiments(reviews["rating"].to_numpy()) == CRITICAL
    title_counts = has_title & (is_critical | (pc.binary_length(reviews["title"]).to_numpy() >= _SHORTEST_TITLE))
    return reviews.drop_columns(_TEXT_COLUMNS).append_column(BLANK, pa.array(~has_text & ~title_counts, pa.bool_()))
