"""Makes a table to train on: damaged, empty and repeated reviews dropped, and the rest split."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .atomic import replacing
from .errors import InputError
from .labels import choose_label
from .options import Label, ReadOptions
from .products.column import gather
from .repeats import SeenTexts
from .reviews import ReviewFile, open_reviews
from .schema import SCHEMA, SPLITS
from .sources import each_source
from .splitting import Splitter

_HAS_TEXT = r"^[\s\pZ]*[^\s\pZ]"  # anchored, so that only the start of each text is read
_REPETITIVE = [
    *(name for name in SCHEMA.names if name not in ("review_id", "title", "text")),
    *(f"metadata.list.element.{part}" for part in ("key", "value")),
]


@dataclass
class Summary:
    read: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    splits: Counter[str] = field(default_factory=Counter)
    corpora: set[str] = field(default_factory=set)
    labels: set[Label] = field(default_factory=set)
    splits_were_given: bool = False

    @property
    def kept(self) -> int:
        return self.splits.total()

    def __str__(self) -> str:
        label = Label.SHARE if Label.SHARE in self.labels else Label.COUNT
        lines = [f"{self.read:,} rows read = {self.kept:,} kept + {self.dropped.total():,} dropped"]
        lines += [f"  dropped, {reason}: {count:,}" for reason, count in self.dropped.most_common() if count]
        lines += ["Split by product: " + ", ".join(f"{self.splits[split]:,} {split}" for split in SPLITS)]
        lines += [f"Corpus: {', '.join(sorted(self.corpora))}"] if self.corpora else []
        lines += [f"Label: {label} ({label.rule})" if self.labels else "Label: none, as no review has a vote"]
        return "\n".join(lines)


def prepare(
    reviews: Any, output: str | PathLike[str], products: Any = None, options: ReadOptions | None = None
) -> Summary:
    """Stream `reviews` into a Parquet review table. The arguments are those of `read_reviews`."""
    path = Path(output)
    if path.suffix.lower() not in (".parquet", ".pq"):
        raise InputError(f"{path}: a prepared table is Parquet, so its name must end in .parquet.")
    with replacing(path) as temporary:

        def write(batches: Iterator[pa.RecordBatch]) -> None:
            # Compressing one batch overlaps with parsing the next.
            writer = pq.ParquetWriter(temporary, SCHEMA, use_dictionary=_REPETITIVE, write_statistics=["split"])
            with writer, ThreadPoolExecutor(1) as pool:
                writing: Future[None] = pool.submit(lambda: None)
                for batch in batches:
                    writing.result()
                    writing = pool.submit(writer.write_batch, batch)
                writing.result()

        return _run(open_reviews(each_source(reviews, [path]), products, options), write, trust_prepared=False)


def read_reviews(reviews: Any, products: Any = None, options: ReadOptions | None = None) -> tuple[pa.Table, Summary]:
    """The review table in memory. A table that is already prepared keeps all of its rows.

    Args:
        reviews: a file, a list of files, a Hub dataset id, a DataFrame, a Dataset or a DatasetDict.
        products: product metadata, as a file, a list of files, a DataFrame or a Dataset.
    """
    kept: list[pa.Table] = []

    def collect(batches: Iterator[pa.RecordBatch]) -> None:
        kept[:] = [gather(batches)]

    summary = stream_reviews(collect, reviews, products, options)
    return kept[0], summary


def stream_reviews(
    consume: Callable[[Iterator[pa.RecordBatch]], None], reviews: Any, products: Any, options: ReadOptions | None
) -> Summary:
    """`read_reviews`, a batch at a time. If the split must be redone, `consume` is called again and starts afresh."""
    files = open_reviews(each_source(reviews), products, options)
    return _run(files, consume, trust_prepared=len(files) == 1)


def _run(
    files: Sequence[ReviewFile], consume: Callable[[Iterator[pa.RecordBatch]], None], trust_prepared: bool
) -> Summary:
    summary, splitter = Summary(), Splitter()
    consume(_batches(files, splitter, summary, trust_prepared))
    if moves := splitter.moves():
        summary = Summary()
        consume(_batches(files, Splitter(moves), summary, trust_prepared))
    return summary


def _batches(
    files: Sequence[ReviewFile], splitter: Splitter, summary: Summary, trust_prepared: bool
) -> Iterator[pa.RecordBatch]:
    seen = SeenTexts()
    for file in files:
        for rows, reviews in file.batches():
            summary.read += len(reviews)
            if not (trust_prepared and file.is_prepared):
                positions = np.flatnonzero(is_review := ~np.isin(np.arange(len(rows)), list(rows.totals)))
                reviews = _drop(reviews, is_review, "a row of totals", summary)
                reviews = _drop(reviews, ~np.isin(positions, list(rows.faults)), "damaged", summary)
                has_text = pc.match_substring_regex(reviews["text"], _HAS_TEXT).to_numpy(zero_copy_only=False)
                reviews = _drop(reviews, has_text, "no text", summary)
                reviews = _drop(reviews, seen.add(reviews["text"]), "repeated text", summary)
            summary.splits_were_given |= reviews["split"].null_count < len(reviews)
            reviews = reviews.set_column(SCHEMA.get_field_index("split"), "split", splitter.assign(reviews))
            summary.splits.update({row["values"]: row["counts"] for row in reviews["split"].value_counts().to_pylist()})
            summary.corpora.update(reviews["corpus"].drop_null().unique().to_pylist())
            if pc.max(pc.max_element_wise(reviews["helpful_votes"], reviews["unhelpful_votes"])).as_py():
                summary.labels.add(choose_label(pa.Table.from_batches([reviews])))
            yield reviews


def _drop(reviews: pa.RecordBatch, keep: np.ndarray, reason: str, summary: Summary) -> pa.RecordBatch:
    summary.dropped[reason] += int((~keep).sum())
    return reviews if keep.all() else reviews.filter(keep)
