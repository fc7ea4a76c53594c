"""The files that let a stranger use a checkpoint, and the only ones that may be published."""

import json
import shutil
from importlib.metadata import distributions
from pathlib import Path

from dataset_scripts import flattening, markup

from ..checkpoints.locating import CARD, CHECKPOINT_FILES, CONFIG, CURVES, LEARNT, RESULTS
from ..common.sources import model_source
from ..inputs import rendering
from .card import LICENSE, render_card

REQUIREMENTS = "requirements.txt"  # a model has none: an Inference Endpoint would install it over its own libraries
CODE_LICENSE = "LICENSE-CODE"
MODEL_TERMS = f"""The Python files here are part of r2hp, under the Apache License 2.0, whose text is in {CODE_LICENSE}.

That licence does not cover the weights or the tokenizer. They were learnt from data that has terms of its own,
which {CARD} lists. This file grants no rights in them; their publisher may replace it with one that does.
"""
_HANDLER_CODE = [
    Path(__file__).with_name("handler.py"),
    *(Path(str(m.__file__)) for m in (rendering, markup, flattening)),
]
CODE = [*model_source(), *_HANDLER_CODE]
OWN_FILES = [*CHECKPOINT_FILES, LEARNT, RESULTS, CURVES, CARD, LICENSE]  # the rest come from the installed r2hp
PUBLISHED = [*OWN_FILES, CODE_LICENSE, *(path.name for path in CODE)]
_TOKENIZER_CLASS = {"tokenizer_class": "PreTrainedTokenizerFast"}


def add_hub_files(folder: Path) -> None:
    """Add the installed code to a model's folder, and a card and terms unless it has its own."""
    for path in CODE:
        shutil.copyfile(path, folder / path.name)
    (folder / CODE_LICENSE).write_text(apache_text(), "utf-8")
    # transformers 4 knows the tokenizer only by this name, and its pipeline looks for the name in the model's config.
    for file in (folder / CONFIG, folder / "tokenizer_config.json"):
        file.write_text(json.dumps(json.loads(file.read_bytes()) | _TOKENIZER_CLASS, indent=2, sort_keys=True) + "\n")
    if not (folder / LICENSE).exists():
        (folder / LICENSE).write_text(MODEL_TERMS, "utf-8")
    if not (folder / CARD).exists():
        (folder / CARD).write_text(render_card(folder), "utf-8")


def apache_text() -> str:
    """In a clone, the first distribution found may be an egg-info folder, which has no licence."""
    return next(filter(None, (each.read_text("licenses/LICENSE") for each in distributions(name="r2hp"))))
