"""Trains and scores each system once for each experiment, and keeps what is finished."""

import inspect
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from scipy.sparse import csr_array, hstack

from dataset_scripts.atomic import replacing
from dataset_scripts.labels import Votes
from dataset_scripts.schema import SPLITS
from dataset_scripts.tables.base import to_json

from ..checkpoints.locating import BUNDLED, BUNDLED_FOLDER, CHECKPOINT_FILES
from ..common.choices import Task
from ..scoring.scorer import Scorer
from ..training.recipes import Recipe, choose_recipe
from ..training.run import train
from ..training.settings import TrainSettings
from .baselines import forest_scores, svm_scores
from .features import extract
from .fingerprints import code_fingerprint, content_digest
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
        self._code_fingerprint, self._content_digest = cache(code_fingerprint), cache(content_digest)

    def why_not(self, system: System) -> str | None:
        missing = [f"--{name.lower()}" for name, path in self._paths.items() if name in system.families and not path]
        return f"needs {' and '.join(missing)}" if missing else None

    def run_all(self, systems: list[System], experiments: list[Experiment]) -> list[Run]:
        jobs = [(system, experiment) for experiment in experiments for system in systems if not self.why_not(system)]
        # All keys come first: a file that is edited during a long comparison is not the code that is running.
        keys = [self._key(system, experiment) for system, experiment in jobs]
        runs = []
        for number, ((system, experiment), key) in enumerate(zip(jobs, keys, strict=True), 1):
            folder = self.settings.output / RUNS / f"{system.name}-{key}"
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
        """Changes with the data, settings, recipe, files and code that this run's scores come from."""
        settings = self.settings
        seed = None if system.kind == "svm" else experiment.seed  # an SVM draws nothing at random
        facts: list[Any] = [
            system.kind,
            system.families,
            system.training,
            experiment.sample.digest,
            experiment.task,
            seed,
        ]
        sources: list[str | Path | None] = [self._paths.get(family) for family in system.families]
        if system.kind == "transformer":
            facts.append(settings.epochs)
            sources.append(settings.encoder)
        if system.kind == "network":
            # Only its own recipe, so that tuning one does not rerun the others.
            recipe = choose_recipe(self._train_settings(system, experiment, Path()), initial=None)
            facts += [asdict(recipe), inspect.getsource(Recipe)]
            if settings.embeddings in (None, BUNDLED):
                sources += [BUNDLED_FOLDER / name for name in CHECKPOINT_FILES]
            else:
                sources.append(settings.embeddings)
        contents = [self._content_digest(source) for source in sources if source]
        return xxhash.xxh3_64_hexdigest(to_json([facts, contents, self._code_fingerprint(system.kind)]))

    def _train_settings(self, system: System, experiment: Experiment, folder: Path) -> TrainSettings:
        return TrainSettings(
            folder,
            experiment.sample.table,
            task=experiment.task,
            label=experiment.sample.label,
            seed=experiment.seed,
            epochs=self.settings.epochs,
            embeddings=self.settings.embeddings,
            resume=True,
            **system.training,
        )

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
            with _quiet("r2hp.training.data.reading", "r2hp.training.run"):
                train(self._train_settings(system, experiment, folder))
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


@contextmanager
def _quiet(*names: str) -> Iterator[None]:
    for name in names:
        logging.getLogger(name).setLevel(logging.WARNING)
    try:
        yield
    finally:
        for name in names:
            logging.getLogger(name).setLevel(logging.NOTSET)
