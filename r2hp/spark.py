"""Scores a Spark DataFrame."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import xxhash

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.options import METADATA_ROLE
from dataset_scripts.reviews import open_reviews
from dataset_scripts.wanted import SCORING_ROLES

from .checkpoints.locating import BUNDLED, CHECKPOINT_FILES, locate
from .common.extras import require
from .scoring.scorer import Scorer

if TYPE_CHECKING:
    from pyspark import Broadcast
    from pyspark.sql import DataFrame

_SAMPLE_ROWS = 1_000
_loaded: dict[str, Scorer] = {}  # Spark keeps a worker's process from task to task


def score_dataframe(
    reviews: "DataFrame", model: str | PathLike[str] = BUNDLED, options: ReadOptions | None = None
) -> "DataFrame":
    """`reviews` with a `helpfulness` column. Columns are recognised as in a file; join the products first.

    Workers need r2hp installed, but not the checkpoint, which is broadcast to them.
    """
    require("spark", "pyspark")
    from pyspark.sql.types import DoubleType, StructField, StructType

    if "helpfulness" in map(str.lower, reviews.columns):
        raise InputError("The DataFrame already has a helpfulness column. Rename it with withColumnRenamed.")
    # Decided once, so that a mistake shows at once, and every batch is read alike.
    fixed = _fix_columns(reviews.limit(_SAMPLE_ROWS).toArrow(), options or ReadOptions())
    folder = locate(model)
    files = {name: (folder / name).read_bytes() for name in CHECKPOINT_FILES}
    key = xxhash.xxh3_128_hexdigest(b"".join(files.values()))
    broadcast = reviews.sparkSession.sparkContext.broadcast(files)

    def score(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        scorer = _workers_scorer(key, broadcast)
        for batch in batches:
            scores = scorer.score(pa.table(batch), options=fixed)
            yield batch.append_column("helpfulness", pa.array(scores, pa.float64()))

    return reviews.mapInArrow(score, StructType([*reviews.schema, StructField("helpfulness", DoubleType())]))


def _fix_columns(sample: pa.Table, options: ReadOptions) -> ReadOptions:
    layout = open_reviews([sample], None, options, SCORING_ROLES)[0].layout
    roles = {role: layout.roles.get(role, "") for role in ("text", *SCORING_ROLES)}
    return replace(options, columns={**options.columns, **roles, METADATA_ROLE: list(layout.metadata) or ""})


def _workers_scorer(key: str, broadcast: "Broadcast[dict[str, bytes]]") -> Scorer:
    """At the module's top level, or Spark would give each task its own copy of `_loaded`."""
    if key not in _loaded:
        with tempfile.TemporaryDirectory() as folder:
            for name, content in broadcast.value.items():
                Path(folder, name).write_bytes(content)
            _loaded.clear()
            _loaded[key] = Scorer.from_pretrained(folder, "cpu", threads=1)  # Spark runs a task on each core
    return _loaded[key]
