"""Reads the training data, and refuses what cannot be trained on before any long work."""

import logging
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts import InputError
from dataset_scripts.atomic import writing_errors
from dataset_scripts.labels import Votes, choose_label
from dataset_scripts.options import Label
from dataset_scripts.preparing import stream_reviews
from dataset_scripts.schema import SCHEMA, SPLITS
from dataset_scripts.splitting import position

from ...common.choices import Task
from ..made_up.reviews import made_up_reviews
from ..settings import TrainSettings

_FACTS = ["product_id", "category", "rating", "helpful_votes", "unhelpful_votes", "other_votes", "split"]
logger = logging.getLogger(__name__)


class Spool:
    """A review table in a temporary file that has no name. Only its small columns, the `facts`, are in memory."""

    facts: pa.Table  # and each text's `length`

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the Spool
        weakref.finalize(self, self._file.close)

    def write(self, batches: Iterator[pa.RecordBatch]) -> None:
        facts = []
        self._file.seek(0)
        with pa.ipc.new_stream(self._file, SCHEMA, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
            for batch in batches:
                writer.write_batch(batch)
                small = pa.concat_batches([batch.select(_FACTS)])  # a copy, which holds no larger buffer alive
                facts.append(small.append_column("length", pc.utf8_length(batch["text"])))
        self.facts = pa.Table.from_batches(facts)

    def read(self, rows: np.ndarray, columns: Sequence[str] = SCHEMA.names) -> Iterator[pa.Table]:
        """The rows where `rows` is True, a batch at a time."""
        self._file.seek(0)
        options = pa.ipc.IpcReadOptions(included_fields=list(map(SCHEMA.get_field_index, columns)))
        start = 0
        for batch in pa.ipc.open_stream(self._file, options=options):
            if (wanted := rows[start : start + len(batch)]).any():
                yield pa.Table.from_batches([batch.filter(wanted)])
            start += len(batch)


@dataclass(frozen=True)
class Part:
    """The labelled reviews of one split."""

    spool: Spool
    rows: np.ndarray
    label: Label

    @property
    def facts(self) -> pa.Table:
        return self.spool.facts.filter(self.rows)

    def tables(self, columns: Sequence[str] = SCHEMA.names) -> Iterator[pa.Table]:
        return self.spool.read(self.rows, columns)

    def table(self) -> pa.Table:
        return pa.concat_tables([SCHEMA.empty_table(), *self.tables()])


@dataclass(frozen=True)
class TrainingData:
    train: Part
    validation: Part
    test: Part
    label: Label
    corpora: set[str]

    def texts_of_training_products(self, most: int) -> pa.Table:
        """A fixed sample, with or without votes."""
        facts = self.train.spool.facts
        theirs = pc.is_in(facts["product_id"], self.train.facts["product_id"].unique()).to_numpy()
        rows = np.flatnonzero(theirs & pc.equal(facts["split"], "train").to_numpy())
        sample = np.zeros(len(facts), bool)
        sample[np.random.default_rng(0).permutation(rows)[:most]] = True
        return Part(self.train.spool, sample, self.label).table()


def read_training_data(settings: TrainSettings, prefer_share: bool = False) -> TrainingData:
    if settings.data is None:
        logger.warning("No --data was given: training on made-up examples. This model is for trying r2hp only.")
    source, spool = made_up_reviews() if settings.data is None else settings.data, Spool()
    with writing_errors(f"A temporary copy of the data in {tempfile.gettempdir()} (TMPDIR moves it)"):
        summary = stream_reviews(spool.write, source, settings.products, settings.read_options)
    logger.info(summary)
    if not summary.labels:
        raise InputError(
            "No review has a vote, so there is nothing to learn from. If a column holds votes, name it with "
            "--column helpful_votes=COLUMN. `r2hp rank` needs no votes."
        )
    label = _label(spool.facts, settings, prefer_share)
    labelled = Votes.of(spool.facts, label).labelled
    train, validation, test = (Part(spool, rows & labelled, label) for rows in split_rows(spool.facts))
    data = TrainingData(train, validation, test, label, summary.corpora)
    _check_classes(data, settings)
    logger.info(f"Training on the {label} label: {label.rule}.")
    return data


def split_rows(table: pa.Table) -> list[np.ndarray]:
    """Which rows are for training, validation and test. Data without a validation part gives up an eighth."""
    train, validation, test = (pc.equal(table["split"], split).to_numpy() for split in SPLITS)
    if not validation.any():
        products = sorted(table["product_id"].filter(train).unique().to_pylist(), key=position)
        if len(products) < 3:
            raise InputError(
                f"Too few products to split: training needs at least 3, and has {len(products)}. Name their ids with "
                "--column product_id=COLUMN; for a single product, a column of review ids will do."
            )
        validation = train & pc.is_in(table["product_id"], pa.array(products[-max(len(products) // 8, 1) :])).to_numpy()
    return [train & ~validation, validation, test]


def _label(table: pa.Table, settings: TrainSettings, prefer_share: bool) -> Label:
    regression = settings.task == Task.REGRESSION
    label = Label(settings.label or choose_label(table, prefer_share=regression or prefer_share))
    if regression and label is Label.COUNT:
        raise InputError("--task regression predicts the vote share, which needs down-votes or total votes.")
    if not Votes.of(table, label).labelled.any():
        raise InputError(f"--label {label} needs votes that these reviews do not have: {label.rule}.")
    return label


def _check_classes(data: TrainingData, settings: TrainSettings) -> None:
    for split, part in (("training", data.train), ("validation", data.validation)):
        votes = Votes.of(part.facts, data.label)
        outcomes = np.unique(votes.share if settings.task == Task.REGRESSION else votes.helpful)
        if not len(outcomes):
            raise InputError(f"No review of the {split} products has a vote. Training needs more products with votes.")
        if len(outcomes) == 1:
            raise InputError(
                f"The {votes.labelled.sum():,} labelled reviews of the {split} products are all of one class. "
                f"Training needs both helpful and unhelpful ones ({data.label.rule})."
            )
