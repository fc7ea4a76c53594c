"""Reads the training data, and refuses what cannot be trained on before any long work."""

import logging
import tempfile
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts import InputError
from dataset_scripts.atomic import writing_errors
from dataset_scripts.labels import Votes, corpus_numbers, has_down_votes, label_to_learn
from dataset_scripts.options import Label
from dataset_scripts.preparing import stream_reviews
from dataset_scripts.splitting import split_rows

from ...checkpoints.learnt import LearntProducts
from ...common.choices import RecipeName, Task
from ...evaluation.agreement import Pairs
from ...ranking.groups import product_numbers
from ..made_up.reviews import made_up_reviews
from ..recipes import BEST, Recipe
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

    def added_to(self, learnt: LearntProducts) -> LearntProducts:
        """The validation products count too, since they choose and calibrate the weights."""
        seen = replace(self.train, rows=self.train.rows | self.validation.rows)
        return learnt.adding((table["text"] for table in seen.tables(["text"])), product_numbers(seen.small_columns))


def read_training_data(settings: TrainSettings, recipe: Recipe = BEST) -> TrainingData:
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
    regression, prefer_share = settings.task == Task.REGRESSION, recipe.name == RecipeName.PAPER
    label = label_to_learn(spool.small_columns, settings.label, prefer_share=prefer_share, regression=regression)
    spool.small_columns = _without_stray_down_votes(spool.small_columns)
    labelled = Votes.of(spool.small_columns, Label.COUNT if recipe.is_general else label).labelled
    _check_corpora(spool.small_columns, labelled, label)
    train, validation, test = (Part(spool, rows & labelled, label) for rows in split_rows(spool.small_columns))
    data = TrainingData(train, validation, test, label, summary.corpora)
    if recipe.is_general:
        _check_pairs(data)
    else:
        _check_classes(data, settings)
    lesson = "which drew more up-votes" if recipe.is_general else f"the {label} label ({label.rule})"
    logger.info(f"Training on {train.rows.sum():,} reviews, to learn {lesson}.")
    return data


def _without_stray_down_votes(columns: pa.Table) -> pa.Table:
    """Beside a corpus with down-votes, another's column of zeros would call each of its voted reviews helpful."""
    if not (is_real := has_down_votes(columns)).any():
        return columns
    down_votes = pc.if_else(is_real, columns["unhelpful_votes"], None)
    return columns.set_column(columns.column_names.index("unhelpful_votes"), "unhelpful_votes", down_votes)


def _check_corpora(columns: pa.Table, labelled: np.ndarray, label: Label) -> None:
    corpus = corpus_numbers(columns)
    if (unlabelled := np.bincount(corpus, labelled)[corpus] == 0).any():
        names = columns["corpus"].filter(unlabelled).drop_null().unique().to_pylist()
        which = f"The {unlabelled.sum():,} reviews" + (f" of {' and '.join(names)}" if names else " of one corpus")
        if np.isnan(Votes.of(columns, Label.COUNT).up[unlabelled]).all():
            raise InputError(f"{which} have no column of votes, so training would pass them over. Leave them out.")
        raise InputError(
            f"{which} lack the votes for the {label} label, so training would pass them over.\n"
            "Pass --recipe general, which learns from both kinds of votes, or --label count."
        )


def _check_pairs(data: TrainingData) -> None:
    for split, part in (("training", data.train), ("validation", data.validation)):
        if not Pairs.by_up_votes(part.small_columns).standing().weights.any():
            raise InputError(
                f"No two comparable reviews of the {split} products differ in their up-votes. Training compares "
                "reviews of one product, band of ratings and year, so it needs more reviews with votes."
            )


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
