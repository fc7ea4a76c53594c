"""Reads the training data, and refuses what cannot be trained on before any long work."""

import logging
import tempfile
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts import InputError
from dataset_scripts.atomic import writing_errors
from dataset_scripts.labels import Votes, label_to_learn
from dataset_scripts.options import Label
from dataset_scripts.preparing import stream_reviews
from dataset_scripts.splitting import split_rows

from ...common.choices import Task
from ..made_up.reviews import made_up_reviews
from ..settings import TrainSettings
from .spool import Part, Spool

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingData:
    train: Part
    validation: Part
    test: Part
    label: Label
    corpora: set[str]

    def texts_of_training_products(self, most: int) -> pa.Table:
        """A fixed sample, with or without votes."""
        columns = self.train.spool.small_columns
        theirs = pc.is_in(columns["product_id"], self.train.small_columns["product_id"].unique()).to_numpy()
        return replace(self.train, rows=theirs & pc.equal(columns["split"], "train").to_numpy()).sample(most).table()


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
    regression = settings.task == Task.REGRESSION
    label = label_to_learn(spool.small_columns, settings.label, prefer_share=prefer_share, regression=regression)
    labelled = Votes.of(spool.small_columns, label).labelled
    train, validation, test = (Part(spool, rows & labelled, label) for rows in split_rows(spool.small_columns))
    data = TrainingData(train, validation, test, label, summary.corpora)
    _check_classes(data, settings)
    logger.info(f"Training on the {label} label: {label.rule}.")
    return data


def _check_classes(data: TrainingData, settings: TrainSettings) -> None:
    for split, part in (("training", data.train), ("validation", data.validation)):
        votes = Votes.of(part.small_columns, data.label)
        outcomes = np.unique(votes.share if settings.task == Task.REGRESSION else votes.helpful)
        if not len(outcomes):
            raise InputError(f"No review of the {split} products has a vote. Training needs more products with votes.")
        if len(outcomes) == 1:
            raise InputError(
                f"The {votes.labelled.sum():,} labelled reviews of the {split} products are all of one class. "
                f"Training needs both helpful and unhelpful ones ({data.label.rule})."
            )
