"""Predicts how helpful a review is. Scoring on a CPU imports no torch."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .common.version import __version__

if TYPE_CHECKING:
    from dataset_scripts import InputError, ReadOptions

    from .checkpoints.locating import BUNDLED_FOLDER
    from .inputs.texts import text_pairs
    from .scoring.scorer import Scorer
    from .training.run import train
    from .training.settings import TrainSettings

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or ONNX Runtime would report its use to its maker

__all__ = [
    "BUNDLED_FOLDER",
    "InputError",
    "ReadOptions",
    "Scorer",
    "TrainSettings",
    "__version__",
    "text_pairs",
    "train",
]

_HOMES = {
    "BUNDLED_FOLDER": "r2hp.checkpoints.locating",
    "InputError": "dataset_scripts",
    "ReadOptions": "dataset_scripts",
    "Scorer": "r2hp.scoring.scorer",
    "TrainSettings": "r2hp.training.settings",
    "text_pairs": "r2hp.inputs.texts",
    "train": "r2hp.training.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'r2hp' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
