"""Training beside the same model on a packed `nn.LSTM`, on the same batches, and beside MiniLM."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from dataset_scripts.labels import Votes
from r2hp import Scorer
from r2hp.common.choices import RecipeName
from r2hp.comparison.transformer import Transformer
from r2hp.runtime.engine import Engine
from r2hp.runtime.pytorch import run_model
from r2hp.training.accelerator import start_accelerator
from r2hp.training.data.examples import Examples
from r2hp.training.data.reading import read_training_data
from r2hp.training.loop import Trainer
from r2hp.training.objectives.choosing import objective_for
from r2hp.training.settings import TrainSettings
from r2hp.training.startup.starting_point import StartingPoint

from .common import median_seconds
from .packed import packed_twin
from .speed_peers import MINILM
from .workloads import sample

_BATCHES, _MINILM_ROWS, _SCORED_ROWS = 16, 192, 3_000


def training(path: str, precision: str, rounds: int) -> dict[str, dict[str, float]]:
    """Reviews a second, on batches spread evenly over an epoch's lengths."""
    data = read_training_data(TrainSettings("", path))
    accelerator = start_accelerator(TrainSettings("", precision=precision))
    reviews = sample(data.train.table(), _MINILM_ROWS)
    minilm = partial(Transformer(MINILM).fit, reviews, Votes.of(reviews, data.label), epochs=1)
    rates = {}
    for recipe in (RecipeName.BEST, RecipeName.PAPER):
        start = StartingPoint.open(TrainSettings("", recipe=recipe))
        checkpoint = start.build(data)
        examples = Examples(data.train, checkpoint.words, start.recipe)
        models = {"r2hp": checkpoint.model, "packed nn.LSTM": packed_twin(checkpoint.model)}
        trainers = {
            name: Trainer(objective_for(model, examples), examples, accelerator, 0) for name, model in models.items()
        }
        epoch = sorted(trainers["r2hp"].batches(1), key=lambda rows: examples.tokens.lengths[rows].max())
        batches = [epoch[int((place + 0.5) * len(epoch) / _BATCHES)] for place in range(_BATCHES)]
        jobs: dict[str, tuple[int, Callable[[], object]]] = {
            name: (sum(map(len, batches)), partial(_steps, trainer, batches)) for name, trainer in trainers.items()
        }
        if recipe == RecipeName.BEST and precision == "auto":
            jobs["MiniLM"] = len(reviews), minilm
        seconds = median_seconds({name: job for name, (_, job) in jobs.items()}, rounds)
        rates[f"{recipe} recipe, {accelerator.mixed_precision.replace('no', 'fp32')}"] = {
            name: rows / seconds[name] for name, (rows, _) in jobs.items()
        }
    return rates


def packed_scoring(path: str, rounds: int) -> dict[str, dict[str, float]]:
    """Reviews a second from text: the Scorer beside the same model on a packed `nn.LSTM`. Weights are untrained."""
    data = read_training_data(TrainSettings("", path))
    reviews, rates = sample(data.test.table(), _SCORED_ROWS), {}
    for recipe in (RecipeName.BEST, RecipeName.PAPER):
        checkpoint = StartingPoint.open(TrainSettings("", recipe=recipe)).build(data)
        packed = Engine(partial(run_model, packed_twin(checkpoint.model).eval()), checkpoint.words, Path())
        packed.batch_tokens = 32_768
        with tempfile.TemporaryDirectory() as folder:
            checkpoint.save(Path(folder))
            scorer = Scorer.from_pretrained(folder, "cpu")
        scorers = {"r2hp": scorer, "packed nn.LSTM": Scorer(packed, vars(scorer.config))}
        seconds = median_seconds({name: partial(each.score_table, reviews) for name, each in scorers.items()}, rounds)
        rates[f"{recipe} recipe"] = {name: len(reviews) / time for name, time in seconds.items()}
    return rates


def _steps(trainer: Trainer, batches: list[np.ndarray]) -> None:
    for rows in batches:
        trainer.step(rows)
