"""Scores and ranks a Spark DataFrame, on classic Spark and under Spark Connect."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.notices import collecting_notices
from dataset_scripts.options import METADATA_ROLE
from dataset_scripts.reviews import ReviewFile
from dataset_scripts.several import open_as_one
from dataset_scripts.tables.base import BATCH_ROWS
from dataset_scripts.wanted import SCORING_ROLES, Wanted

from .checkpoints.locating import BUNDLED, BUNDLED_FOLDER, CHECKPOINT_FILES, locate
from .common.choices import Order
from .common.extras import require
from .ranking.ranker import Ranker
from .scoring.scored_files import RankedFile
from .scoring.scorer import Scorer

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_SAMPLE_ROWS = 1_000
_SPARK_TYPES = {pa.float64(): "double", pa.int64(): "long", pa.string(): "string"}
_PRODUCT, _ROW = "r2hp_product", "r2hp_row"  # columns that exist only while ranking
_Batches = Iterable[pa.RecordBatch]
_loaded: dict[str, tuple[Scorer, tempfile.TemporaryDirectory[str]]] = {}  # Spark keeps a worker from task to task


def score_dataframe(
    reviews: "DataFrame", model: str | PathLike[str] = BUNDLED, options: ReadOptions | None = None
) -> "DataFrame":
    """`reviews` with a `helpfulness` column. Columns are recognised as in a file; join the products first.

    Workers need r2hp installed, but not the checkpoint, which is sent to them.
    """
    added = pa.schema({"helpfulness": pa.float64()})
    reader, shipped = _Reader.of(reviews, options, Wanted(SCORING_ROLES), added), _ShippedModel.of(model)

    def score(batches: _Batches) -> Iterator[pa.Table]:
        for batch in map(pa.table, batches):
            parts = shipped.scorer().score_file(reader.open(batch))
            scores = np.concatenate([outputs["helpfulness"] for _, _, outputs in parts])
            yield batch.append_column("helpfulness", pa.array(scores.astype(float), from_pandas=True))

    return _map(_numbered(reviews), score, added).toDF(*reviews.columns, *added.names)


def rank_dataframe(
    reviews: "DataFrame",
    model: str | PathLike[str] = BUNDLED,
    options: ReadOptions | None = None,
    *,
    top_k: int | None = None,
    order: str = Order.FAIR,
    half_life: float | None = None,
    featured: bool = False,
    by: str | Sequence[str] = (),
    boost: str | Sequence[str] = (),
    junk_flags: bool = True,
) -> "DataFrame":
    """`reviews` with `helpfulness`, `rank` and `flag`. The options are those of `Scorer.rank`.

    One shuffle brings each product's reviews together, so a worker must have room for the largest product's.
    """
    by, boost = ([names] if isinstance(names, str) else names for names in (by, boost))
    ranker = Ranker(order, half_life, top_k, featured, by, boost, junk_flags)
    added = pa.schema(
        {"helpfulness": pa.float64(), "rank": pa.int64(), "flag": pa.string()}
        | ({"featured": pa.string()} if featured else {})
    )
    reader, shipped = _Reader.of(reviews, options, ranker.wanted, added), _ShippedModel.of(model)
    from pyspark.sql.functions import monotonically_increasing_id

    def name_products(batches: _Batches) -> Iterator[pa.Table]:
        for batch in map(pa.table, batches):
            file = reader.open(batch, Wanted(["product_id"]))
            yield batch.append_column(_PRODUCT, pa.chunked_array(map(file.product_ids, file.table.batches())))

    def rank(batches: _Batches) -> Iterator[pa.Table]:
        for table in _whole_products(batches):
            ranked = RankedFile.of(shipped.scorer(), reader.open(table), ranker)
            for field, column in zip(added, ranked.added_columns().values(), strict=True):
                table = table.append_column(field, column)
            yield table.filter(ranked.ranking.kept)

    # Equal reviews keep the order that they came in, as in a file.
    in_order = _numbered(reviews).withColumn(_ROW, monotonically_increasing_id())
    named = _map(in_order, name_products, pa.schema({_PRODUCT: pa.string()}))
    together = named.repartition(_PRODUCT).sortWithinPartitions(_PRODUCT, _ROW)
    return _map(together, rank, added).drop(_PRODUCT, _ROW).toDF(*reviews.columns, *added.names)


@dataclass(frozen=True)
class _Reader:
    """The columns' roles are decided once, so that a mistake shows at once, and every batch is read alike."""

    names: list[str]
    options: ReadOptions
    wanted: Wanted

    @classmethod
    def of(cls, reviews: "DataFrame", options: ReadOptions | None, wanted: Wanted, added: pa.Schema) -> "_Reader":
        require("spark", "pyspark", "pandas")
        names, options = reviews.columns, options or ReadOptions()
        if taken := [name for name in names if name.lower() in added.names]:
            raise InputError(f"The DataFrame already has a {taken[0]} column. Rename it with withColumnRenamed.")
        sample = [row.asDict(recursive=True) for row in reviews.take(_SAMPLE_ROWS)] or [dict.fromkeys(names)]
        chosen = open_as_one([sample], None, options, wanted).layout.choices
        roles = {role: chosen.get(role, "") for role in ("text", *wanted.roles, METADATA_ROLE)}
        return cls(names, replace(options, columns={**options.columns, **roles}), wanted)

    def open(self, table: pa.Table, wanted: Wanted | None = None) -> ReviewFile:
        with collecting_notices():  # the driver has given them
            own = table.select(range(len(self.names))).rename_columns(self.names)
            return open_as_one([own], None, self.options, wanted or self.wanted)


@dataclass(frozen=True)
class _ShippedModel:
    """It travels inside the job's function, since Spark Connect has no broadcast variables."""

    key: str
    files: dict[str, bytes]  # none for the bundled model, which every worker has

    @classmethod
    def of(cls, model: str | PathLike[str]) -> "_ShippedModel":
        folder = locate(model)
        files = {} if folder == BUNDLED_FOLDER else {name: (folder / name).read_bytes() for name in CHECKPOINT_FILES}
        return cls(xxhash.xxh3_128_hexdigest(b"".join(files.values())), files)

    def scorer(self) -> Scorer:
        if self.key not in _loaded:
            while _loaded:
                _loaded.popitem()[1][1].cleanup()
            folder = tempfile.TemporaryDirectory()
            for name, content in self.files.items():
                Path(folder.name, name).write_bytes(content)
            # Spark runs a task on each core.
            _loaded[self.key] = Scorer.from_pretrained(folder.name if self.files else BUNDLED, "cpu", threads=1), folder
        return _loaded[self.key][0]


def _numbered(reviews: "DataFrame") -> "DataFrame":
    """`mapInArrow` looks each column up by name, and takes a dot in one for a path into a struct."""
    return reviews.toDF(*(f"column_{number}" for number in range(len(reviews.columns))))


def _map(frame: "DataFrame", extend: Callable[[_Batches], Iterator[pa.Table]], added: pa.Schema) -> "DataFrame":
    from pyspark.sql.types import StructType

    schema = StructType(list(frame.schema))
    for field in added:
        schema.add(field.name, _SPARK_TYPES[field.type])

    def batches_of(batches: _Batches) -> Iterator[pa.RecordBatch]:
        return (batch for table in extend(batches) for batch in table.to_batches())

    return frame.mapInArrow(batches_of, schema)


def _whole_products(batches: _Batches) -> Iterator[pa.Table]:
    """Batches that are sorted by product, cut again so that none is divided. Small products are ranked many at once."""
    held: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        if sum(map(len, held)) >= BATCH_ROWS:
            continued = pc.equal(batch[_PRODUCT], held[-1][_PRODUCT][-1]).true_count
            if continued < len(batch):
                yield pa.Table.from_batches([*held, batch[:continued]])
                held, batch = [], batch[continued:]
        held.append(batch)
    if held:
        yield pa.Table.from_batches(held)
