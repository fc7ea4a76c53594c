"""`datasets` builders for the Amazon and Yelp corpora, over the files as they were downloaded."""

import hashlib
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import datasets
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from datasets.builder import Key

from .atomic import ScratchFolder
from .corpora.amazon import AMAZON
from .corpora.yelp import YELP
from .errors import InputError
from .options import ReadOptions
from .preparing import prepare
from .schema import SCHEMA, SPLITS

Files = str | PathLike[str] | Sequence[str | PathLike[str]]


class ReviewsBuilder(datasets.ArrowBasedBuilder):
    """The cache is keyed by the files' contents and by this package's code, so it is never stale."""

    corpus: ClassVar[str]

    def __init__(self, reviews: Files, products: Files = (), options: ReadOptions | None = None, **kwargs: Any) -> None:
        self._reviews, self._products, self._options = _paths(reviews), _paths(products), options
        digest = hashlib.sha256(repr((options, [path.name for path in self._reviews])).encode())
        for path in (*self._reviews, *self._products, *sorted(Path(__file__).parent.rglob("*.py"))):
            if not path.is_file():
                raise InputError(f"{path}: no such file.")
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        super().__init__(config_name=digest.hexdigest()[:20], **kwargs)

    def load(self) -> datasets.DatasetDict:
        self.download_and_prepare()
        return self.as_dataset()

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=datasets.Features.from_arrow_schema(SCHEMA))

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        self._scratch = ScratchFolder()  # removed with the builder
        table = Path(self._scratch.name, "reviews.parquet")
        summary = prepare(self._reviews, table, self._products, self._options)
        if summary.corpora != {self.corpus}:
            raise InputError(f"{self._reviews[0]}: not {self.corpus.title()} reviews. `read_reviews` reads any table.")
        splits = [split for split in SPLITS if summary.splits[split]]
        return [datasets.SplitGenerator(split, {"table": table, "split": split}) for split in splits]

    def _generate_tables(self, table: Path, split: str) -> Iterator[tuple[Key, pa.Table]]:
        with pq.ParquetFile(table) as file:
            for number in range(file.num_row_groups):
                yield Key(0, number), file.read_row_group(number).filter(pc.field("split") == split)


class AmazonReviews(ReviewsBuilder):
    corpus = AMAZON


class YelpReviews(ReviewsBuilder):
    corpus = YELP


def _paths(files: Files) -> list[Path]:
    return [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]
