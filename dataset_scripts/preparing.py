"""Makes a table to train on: damaged, empty and repeated reviews dropped, and the rest split."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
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
from .tables.base import Rows
from .wanted import TABLE_ROLES, WITHHELD, Dates, Wanted

FOR_TRAINING = "for_training"  # a column of `read_pages`: `read_reviews` would keep this row
_HAS_TEXT = r"^[\s\pZ]*[^\s\pZ]"  # anchored, so that only the start of each text is read
_PLACING = ["corpus", "product_id", "split"]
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
    products_in_several_splits: int = 0  # only a given split can have any

    @property
    def kept(self) -> int:
        return self.splits.total()

    def __str__(self) -> str:
        label = Label.SHARE if Label.SHARE in self.labels else Label.COUNT
        lines = [f"{self.read:,} rows read = {self.kept:,} kept + {self.dropped.total():,} dropped"]
        lines += [f"  dropped, {reason}: {count:,}" for reason, count in self.dropped.most_common() if count]
        sizes = ", ".join(f"{self.splits[split]:,} {split}" for split in SPLITS)
        if shared := self.products_in_several_splits:
            lines += [f"Split as given, not by product: {sizes}", f"  products in more than one part: {shared:,}"]
        else:
            lines += [f"Split by product: {sizes}"]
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
    return _gathered(open_reviews(each_source(reviews), products, options), whole_pages=False)


def read_pages(reviews: Any, products: Any = None, options: ReadOptions | None = None) -> tuple[pa.Table, Summary]:
    """`read_reviews`, but with every review that ranking sees: blanks and copies too.

    The table has two more columns, WITHHELD and FOR_TRAINING.
    """
    wanted = Wanted([*TABLE_ROLES, WITHHELD], Dates.LENIENT)
    return _gathered(open_reviews(each_source(reviews), products, options, wanted), whole_pages=True)


def stream_reviews(
    consume: Callable[[Iterator[pa.RecordBatch]], None], reviews: Any, products: Any, options: ReadOptions | None
) -> Summary:
    """`read_reviews`, a batch at a time. If the split must be redone, `consume` is called again and starts afresh."""
    files = open_reviews(each_source(reviews), products, options)
    return _run(files, consume, trust_prepared=len(files) == 1)


def _gathered(files: Sequence[ReviewFile], whole_pages: bool) -> tuple[pa.Table, Summary]:
    kept: list[pa.Table] = []

    def collect(batches: Iterator[pa.RecordBatch]) -> None:
        kept[:] = [gather(batches)]

    summary = _run(files, collect, len(files) == 1, whole_pages)
    return kept[0], summary


def _run(
    files: Sequence[ReviewFile],
    consume: Callable[[Iterator[pa.RecordBatch]], None],
    trust_prepared: bool,
    whole_pages: bool = False,
) -> Summary:
    reading = _Reading(trust_prepared, whole_pages, moves={})
    consume(reading.batches(files))
    if moves := reading.splitter.moves():
        reading = _Reading(trust_prepared, whole_pages, moves)
        consume(reading.batches(files))
    return reading.summary


class _Reading:
    """One pass over the files."""

    def __init__(self, trust_prepared: bool, whole_pages: bool, moves: dict[str, str]) -> None:
        self.summary, self.splitter = Summary(), Splitter(moves)
        self._page_splitter = Splitter(moves) if whole_pages else None  # apart, so that dropped rows move no product
        self._trust_prepared, self._seen = trust_prepared, SeenTexts()

    def batches(self, files: Sequence[ReviewFile]) -> Iterator[pa.RecordBatch]:
        may_give_splits = any("split" in file.layout.roles for file in files)
        placings = [SCHEMA.empty_table().select(_PLACING)]
        for file in files:
            for rows, reviews in file.batches():
                is_trusted = self._trust_prepared and file.is_prepared
                is_kept = np.ones(len(rows), bool) if is_trusted else self._worth_keeping(rows, reviews["text"])
                kept = self._counted(reviews if is_kept.all() else reviews.filter(is_kept))
                self.summary.read += len(reviews)
                if may_give_splits:
                    placings.append(pa.Table.from_batches([kept]).group_by(_PLACING).aggregate([]).select(_PLACING))
                if self._page_splitter:
                    pages = _with_splits(reviews, self._page_splitter).append_column(FOR_TRAINING, pa.array(is_kept))
                    yield pages.filter(is_kept | ~_among(rows, rows.unreadable))
                else:
                    yield kept
        if may_give_splits:
            products = pa.concat_tables(placings).group_by(_PLACING[:-1]).aggregate([("split", "count_distinct")])
            self.summary.products_in_several_splits = int((products["split_count_distinct"].to_numpy() > 1).sum())

    def _worth_keeping(self, rows: Rows, texts: pa.Array) -> np.ndarray:
        has_text = pc.match_substring_regex(texts, _HAS_TEXT).to_numpy(zero_copy_only=False)
        reasons = {
            "a row of totals": _among(rows, rows.totals),
            "damaged": _among(rows, rows.faults),
            "no text": ~has_text,
        }
        is_kept = np.ones(len(rows), bool)
        for reason, applies in reasons.items():
            self.summary.dropped[reason] += int((is_kept & applies).sum())
            is_kept &= ~applies
        is_new = self._seen.add(texts if is_kept.all() else texts.filter(is_kept))
        self.summary.dropped["repeated text"] += int((~is_new).sum())
        is_kept[np.flatnonzero(is_kept)] = is_new
        return is_kept

    def _counted(self, reviews: pa.RecordBatch) -> pa.RecordBatch:
        """The reviews with their splits, once they are in the summary."""
        summary = self.summary
        summary.splits_were_given |= reviews["split"].null_count < len(reviews)
        reviews = _with_splits(reviews, self.splitter)
        summary.splits.update({row["values"]: row["counts"] for row in reviews["split"].value_counts().to_pylist()})
        summary.corpora.update(reviews["corpus"].drop_null().unique().to_pylist())
        if pc.max(pc.max_element_wise(reviews["helpful_votes"], reviews["unhelpful_votes"])).as_py():
            summary.labels.add(choose_label(pa.Table.from_batches([reviews])))
        return reviews


def _with_splits(reviews: pa.RecordBatch, splitter: Splitter) -> pa.RecordBatch:
    return reviews.set_column(SCHEMA.get_field_index("split"), "split", splitter.assign(reviews))


def _among(rows: Rows, positions: Collection[int]) -> np.ndarray:
    return np.isin(np.arange(len(rows)), list(positions))
