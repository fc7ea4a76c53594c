"""Scored reviews as tables for a person at a terminal."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np
import pyarrow as pa
from rich import box
from rich.table import Column, Table
from rich.text import Text

from dataset_scripts.tables.base import Rows
from dataset_scripts.wanted import extra_column

from ..common.console import printable, stdout
from ..explaining.explanation import Explanation, strongest
from ..scoring.scored_files import RankedFile, product_name

_MOST_ROWS = 200
_EXCERPT = 160


def show_scores(
    batches: Iterator[tuple[Rows, pa.Table, dict[str, np.ndarray]]],
    explain: Callable[[pa.Table], list[Explanation]] | None,
    approval: bool,
) -> None:
    (rows, reviews, scores), *_ = islice(batches, 2)  # asking for a second lets a small file report its damage
    table, reviews = _table("Row", *["Approval"] * approval), reviews[:_MOST_ROWS]
    reasons: list[Any] = list(map(_reasons, explain(reviews))) if explain else [""] * len(reviews)
    for at, (review, reason) in enumerate(zip(reviews.to_pylist(), reasons, strict=True)):
        score, approved = (f"{scores[name][at]:.2f}" for name in ("helpfulness", "approval"))
        table.add_row(str(rows.numbers[at]), score, _stars(review), *[approved] * approval, _excerpt(review) + reason)
    stdout.print(table)
    _mention_the_rest(len(rows))


def show_ranking(ranked: RankedFile, by: Sequence[str]) -> None:
    has_votes = not np.isnan(ranked.reviews.numbers("helpful_votes")).all()
    rows = ranked.ranking.display_order()
    for _, group in groupby(ranked.rows(rows[:_MOST_ROWS]), lambda review: review["page"]):
        reviews = list(group)
        table = _table("Rank", *["Votes"] * has_votes)
        names = [product_name(reviews[0]), *(reviews[0][extra_column(name)] for name in by)]
        table.title = Text(printable(", ".join(filter(None, names)))[:_EXCERPT], "bold")
        for review in reviews:
            excerpt = Text.assemble((f"[{review['flag']}] " if review["flag"] else "", "red"), _excerpt(review))
            votes = [_votes(review)] * has_votes
            table.add_row(str(review["rank"]), f"{review['helpfulness']:.2f}", _stars(review), *votes, excerpt)
        stdout.print(table, "")
    _mention_the_rest(len(rows))


def _table(first: str, *extra: str) -> Table:
    columns = [Column(first, justify="right"), Column("Score"), Column("Stars", style="yellow"), *map(Column, extra)]
    for column in columns:
        column.no_wrap = True
    return Table(
        *columns, Column("Review", ratio=1), box=box.SIMPLE_HEAD, title_justify="left", expand=True, show_edge=False
    )


def _stars(review: dict[str, Any]) -> str:
    return "★" * int((review["rating"] or 0) + 0.5)


def _votes(review: dict[str, Any]) -> str:
    up, down = review["helpful_votes"] or 0, review["unhelpful_votes"]
    return "" if not (up or down) else str(up) if down is None else f"{up} of {up + down}"


def _excerpt(review: dict[str, Any]) -> Text:
    title, text = (" ".join(printable(review[part][: 2 * _EXCERPT]).split()) for part in ("title", "text"))
    excerpt = Text.assemble((f"{title} " if title else "", "bold"), text)
    excerpt.truncate(_EXCERPT, overflow="ellipsis")
    return excerpt


def _reasons(explanation: Explanation) -> Text:
    raised, lowered = (printable(" ".join(word.text[:30] for word in words)) for words in strongest(explanation))
    field = explanation["field"]
    return Text.assemble(
        (f"\nread against: {printable(field)} ({explanation['fields'][field]:.0%})" if field else "", "dim"),
        (f"\n+ {raised}" if raised else "", "green"),
        (f"\n- {lowered}" if lowered else "", "red"),
        (f"\nflag: {explanation['flag']}" if explanation["flag"] else "", "red"),
        *((f"\nhint: {printable(hint)}", "cyan") for hint in explanation["hints"]),
        "\n",
    )


def _mention_the_rest(rows: int) -> None:
    if rows > _MOST_ROWS:
        stdout.print(f"These are the first {_MOST_ROWS} rows. --output FILE writes them all.", style="yellow")
