"""One training run, from settings to a saved checkpoint."""

import copy
import json
import logging
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
from accelerate import Accelerator
from accelerate.utils import set_seed

from modeling_r2hp import HelpfulnessModel

from ..checkpoints.checkpoint import Checkpoint
from ..checkpoints.locating import CURVES, LOG, RESULTS
from ..common.choices import Task
from ..common.version import __version__
from ..publishing import pushing
from ..publishing.folder import add_hub_files
from .accelerator import precision_used, start_accelerator
from .curves import draw_curves
from .data.examples import Examples
from .data.general_examples import GeneralExamples
from .data.reading import read_training_data
from .general_validation import GeneralValidation
from .loop import Trainer
from .objectives.choosing import objective_for
from .settings import TrainSettings
from .startup.starting_point import StartingPoint
from .state.output import check_output, staging
from .state.saved_state import SavedState, identify
from .validation import HeldOut, Validation

_LIBRARIES = ("torch", "transformers", "accelerate", "tokenizers")
logger = logging.getLogger(__name__)


def train(settings: TrainSettings) -> dict[str, Any]:
    """Train, calibrate and save a model. Returns what is written to `results.json`."""
    check_output(settings)
    accelerator = start_accelerator(settings)
    results = _train(settings, accelerator)
    accelerator.end_training()
    if settings.push_to_hub and accelerator.is_main_process:
        pushing.push(settings.output, settings.push_to_hub, public=settings.public)
    return results


def _train(settings: TrainSettings, accelerator: Accelerator) -> dict[str, Any]:
    start = StartingPoint.open(settings)
    data = read_training_data(settings, start.recipe)
    if settings.push_to_hub:
        pushing.check_corpora(start.corpora(data))
        pushing.open_repository(settings.push_to_hub, settings.public)
    set_seed(settings.seed)
    checkpoint = start.build(data)
    checkpoint.learnt = data.added_to(checkpoint.learnt)
    model = checkpoint.model.to(accelerator.device)
    examples = (GeneralExamples if start.recipe.is_general else Examples)(data.train, checkpoint.words, start.recipe)
    kinds = (GeneralValidation, GeneralValidation) if start.recipe.is_general else (Validation, HeldOut)
    validation, test = kinds[0](data.validation, checkpoint, accelerator), kinds[1](data.test, checkpoint, accelerator)
    trained_on = sorted(data.corpora)
    del data  # all that training needs of it is now in tokens and arrays
    pa.default_memory_pool().release_unused()

    identity = identify(start, examples, validation, test)
    saved = SavedState(Path(settings.output), identity)
    state = saved.load() if settings.resume else None
    if settings.resume and not state and (results := saved.finished_results(settings.overwrite)):
        logger.info(f"The run in {settings.output} is already complete.")
        saved.remove()
        return results
    accelerator.wait_for_everyone()  # until all have looked at the folder
    if accelerator.is_main_process and not state:
        saved.start_afresh()

    initial = copy.deepcopy(model) if settings.init else None
    trainer = Trainer(objective_for(model, examples), examples, accelerator, settings.seed)
    if state:
        trainer.restore(state)
    accelerator.init_trackers("r2hp", {name: value for name, value in identity.items() if value is not None})
    history = trainer.fit(validation, saved)

    results = {"fine_tuning": _keep_the_better(checkpoint, initial, validation)} if initial else {}
    validation_scores = validation.calibrate(model)
    results |= {
        "trained_on": trained_on,
        "training_reviews": len(examples),
        "training_products": int(examples.products.max()) + 1,
        "validation": validation.metrics(validation_scores),
        "test": test.metrics(test.scores(model)),
        "baselines": test.baselines(),
        "settings": identity,
        "precision": precision_used(accelerator),
        "device": accelerator.device.type,
        "processes": accelerator.num_processes,
        "versions": {"r2hp": __version__} | {library: version(library) for library in _LIBRARIES},
    }
    if accelerator.is_main_process:
        _save(checkpoint, results, history, settings)
        saved.remove()
    return results


def _save(
    checkpoint: Checkpoint, results: dict[str, Any], history: list[dict[str, Any]], settings: TrainSettings
) -> None:
    with staging(Path(settings.output)) as folder:
        checkpoint.save(folder)
        (folder / RESULTS).write_text(json.dumps(results, indent=2) + "\n")
        (folder / LOG).write_text("".join(json.dumps(record) + "\n" for record in history))
        draw_curves(history, settings.task == Task.REGRESSION, folder / CURVES)
        add_hub_files(folder)
    logger.info(f"Saved the model to {settings.output}.")


def _keep_the_better(tuned: Checkpoint, initial: HelpfulnessModel, validation: Validation) -> dict[str, Any]:
    """Put the starting weights back unless tuning paid."""
    before, after = validation.scores(initial), validation.scores(tuned.model)
    paid = validation.is_better(after, than=before)
    if not paid:
        tuned.model.load_state_dict(initial.state_dict())
    gain = validation.gain(after, over=before)
    return {
        "starting": validation.metrics(before),
        "tuned": validation.metrics(after),
        "within_product_gain": gain._asdict() if gain else None,
        "kept": "tuned" if paid else "starting",
    }
