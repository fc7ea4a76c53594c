"""Several files of reviews as one, for a job that writes one output."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from .errors import InputError, Remedy
from .options import ReadOptions
from .reviews import FILE_COLUMN, ReviewFile, open_reviews
from .tables.base import Rows
from .tables.stacked import StackedTable
from .wanted import Wanted


class SeveralFiles(ReviewFile):
    """Each file keeps its own layout. `layout` is the first one's."""

    table: StackedTable

    def __init__(self, files: Sequence[ReviewFile]) -> None:
        self.table, self._files = StackedTable([file.table for file in files]), files
        self.layout, self.options, self.wanted = files[0].layout, files[0].options, files[0].wanted

    def batches(self) -> Iterator[tuple[Rows, pa.RecordBatch]]:
        for part, file in enumerate(self._files):
            for rows, reviews in file.batches():
                yield self.table.adopt(rows, part), reviews

    def convert(self, rows: Rows) -> pa.RecordBatch:
        return self._files[rows.part].convert(rows)


def open_as_one(
    sources: Sequence[Any],
    products: Any,
    options: ReadOptions | None,
    wanted: Wanted | Collection[str],
    output: Path | None = None,
) -> ReviewFile:
    """`open_reviews`, giving every row of every file in turn. A folder's files are taken without the `output`."""
    files = open_reviews(sources, products, options, wanted, [output] if output else [])
    if len(files) == 1:
        return files[0]
    together = SeveralFiles(files)
    needs_products = "product_id" in together.wanted.roles and "product_id" not in together.options.columns
    if needs_products and sum("product_id" not in file.layout.roles for file in files) > 1:
        advice = (
            f"Pass --column product_id={FILE_COLUMN} if each file is one product, or --column product_id= if all are."
        )
        raise InputError(
            f"{together.table.name}: no column names the product.",
            Remedy("columns", advice, "product_id", [FILE_COLUMN]),
        )
    return together
