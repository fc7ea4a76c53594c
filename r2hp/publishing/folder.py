"""The files that let a stranger use a checkpoint, and the only ones that may be published."""

import shutil
from pathlib import Path

from dataset_scripts import markup

from ..checkpoints.locating import CARD, CHECKPOINT_FILES, CURVES, LEARNT, RESULTS
from ..common.sources import model_source
from ..inputs import rendering
from .card import render_card

REQUIREMENTS = "requirements.txt"
_HANDLER_CODE = [Path(__file__).with_name("handler.py"), Path(rendering.__file__), Path(markup.__file__)]
CODE = [*model_source(), *_HANDLER_CODE]
PUBLISHED = [*CHECKPOINT_FILES, LEARNT, RESULTS, CURVES, CARD, REQUIREMENTS, *(path.name for path in CODE)]


def add_hub_files(folder: Path) -> None:
    """Add the installed code and a card to a folder that has a model and its results."""
    for path in CODE:
        shutil.copyfile(path, folder / path.name)
    (folder / REQUIREMENTS).write_text("torch>=2.13,<3\ntransformers>=5.27,<6\n")
    (folder / CARD).write_text(render_card(folder), "utf-8")
