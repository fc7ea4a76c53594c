"""Trains and scores each system once for each experiment, and keeps what is finished."""

import hashlib
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from scipy.sparse import csr_array, hstack

from dataset_scripts.atomic import replacing
from dataset_scripts.labels import Votes
from dataset_scripts.schema import SPLITS
from dataset_scripts.tables.base import to_json

from ..common.choices import Task
from ..common.version import __version__
from ..scoring.scorer import Scorer
from ..training.run import train
from ..training.settings import TrainSettings
from .baselines import forest_scores, svm_scores
from .features import extract
from .lexicons import read_galc, read_inquirer
from .protocols import Experiment
from .settings import CompareSettings
from .stack import Stack
from .systems import System
from .transformer import EPOCHS, Transformer

RUNS = "runs"
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    system: System
    experiment: Experiment
    scores: np.ndarray  # of the test reviews
    seconds: float  # to train and to score
    folder: Path  # a network's checkpoint


class Runner:
    def __init__(self, settings: CompareSettings) -> None:
        self.settings = settings
        self._paths = {"GALC": settings.galc, "INQUIRER": settings.inquirer}
        readers = {"GALC": read_galc, "INQUIRER": read_inquirer}
        self._lexicons = {family: readers[family](path) for family, path in self._paths.items() if path}
        self._features: dict[tuple[str, str], tuple[csr_array, float]] = {}

    def why_not(self, system: System) -> str | None:
        missing = [f"--{name.lower()}" for name, path in self._paths.items() if name in system.families and not path]
        return f"needs {' and '.join(missing)}" if missing else None

    def run_all(self, systems: list[System], experiments: list[Experiment]) -> list[Run]:
        jobs = [(system, experiment) for experiment in experiments for system in systems if not self.why_not(system)]
        runs = []
        for number, (system, experiment) in enumerate(jobs, 1):
            folder = self.settings.output / RUNS / f"{system.name}-{self._key(system, experiment)}"
            saved = folder.with_suffix(".npz")
            note = " (already done)" if saved.exists() else ""
            logger.info(f"[{number}/{len(jobs)}] {system.title}: {experiment.name}, seed {experiment.seed}{note}")
            if not saved.exists():
                started = time.perf_counter()
                scores, earlier_seconds = self._score(system, experiment, folder)
                with replacing(saved) as temporary:
                    np.savez(temporary, scores=scores, seconds=time.perf_counter() - started + earlier_seconds)
            with np.load(saved) as arrays:
                runs.append(Run(system, experiment, arrays["scores"], float(arrays["seconds"]), folder))
        return runs

    def _key(self, system: System, experiment: Experiment) -> str:
        """Changes with anything that could change this run's scores, and with nothing else."""
        settings = self.settings
        own: dict[str, list[str | Path | int | None]] = {
            "network": [settings.epochs, settings.embeddings],
            "transformer": [settings.epochs, settings.encoder],
        }
        inputs = own.get(system.kind, [self._paths.get(family) for family in system.families])
        seed = None if system.kind == "svm" else experiment.seed  # an SVM draws nothing at random
        facts = [__version__, asdict(system), experiment.sample.digest, experiment.task, seed]
        return xxhash.xxh3_64_hexdigest(to_json([facts, list(map(_content, inputs))]))

    def _score(self, system: System, experiment: Experiment, folder: Path) -> tuple[np.ndarray, float]:
        """The test scores, and the seconds that features shared with an earlier run took then."""
        settings, sample, seed = self.settings, experiment.sample, experiment.seed
        training, test, regression = sample.part("train"), sample.part("test"), experiment.task == Task.REGRESSION
        if system.kind == "stack":
            return Stack(seed, regression).fit(training, sample.targets("train", experiment.task)).score(test), 0
        if system.kind == "transformer":
            votes, epochs = Votes.of(training, sample.label), min(settings.epochs or EPOCHS, EPOCHS)
            return Transformer(settings.encoder, seed).fit(training, votes, regression, epochs).score(test), 0
        if system.kind == "network":
            common = {"task": experiment.task, "label": sample.label, "seed": seed, "epochs": settings.epochs}
            with _quiet("r2hp.training.data.reading", "r2hp.training.run"):
                choices: dict[str, Any] = common | system.training | {"embeddings": settings.embeddings}
                train(TrainSettings(folder, sample.table, resume=True, **choices))
            return Scorer.from_pretrained(folder).score_table(test), 0

        splits = sample.table["split"].to_numpy()
        self._features = {key: value for key, value in self._features.items() if key[0] == sample.digest}
        earlier_seconds = sum(seconds for (_, name), (_, seconds) in self._features.items() if name in system.families)
        for family in system.families:
            if (sample.digest, family) not in self._features:
                started = time.perf_counter()
                matrix = extract(family, sample.table, splits == "train", self._lexicons)
                self._features[sample.digest, family] = matrix, time.perf_counter() - started
        joined = hstack([self._features[sample.digest, family][0] for family in system.families], "csr")
        features = {split: joined[splits == split] for split in SPLITS}
        return (svm_scores if system.kind == "svm" else forest_scores)(features, experiment), earlier_seconds


def _content(setting: str | Path | int | None) -> str | int | None:
    """A file counts by what it holds, wherever it is."""
    if isinstance(setting, str | Path) and Path(setting).is_file():
        with open(setting, "rb") as file:
            return hashlib.file_digest(file, "sha1").hexdigest()
    return str(setting) if isinstance(setting, Path) else setting


@contextmanager
def _quiet(*names: str) -> Iterator[None]:
    for name in names:
        logging.getLogger(name).setLevel(logging.WARNING)
    try:
        yield
    finally:
        for name in names:
            logging.getLogger(name).setLevel(logging.NOTSET)
