"""Finds a checkpoint's folder, and checks that it is one. Nothing here imports torch."""

import json
import re
from os import PathLike
from pathlib import Path
from typing import Any

from dataset_scripts.errors import InputError

from ..common.choices import Architecture
from .formats import FORMAT_VERSION, architecture_of, migrate
from .hub import hub_errors

BUNDLED = "bundled"
BUNDLED_FOLDER = Path(__file__).parents[1] / BUNDLED
CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
CHECKPOINT_FILES = [CONFIG, WEIGHTS, TOKENIZER, "tokenizer_config.json"]
LEARNT = "learnt_products.pq"  # format 1 has none. The Hub takes a name in .parquet for a data set.
RESULTS, LOG, CURVES, CARD = "results.json", "training_log.jsonl", "training_curves.png", "README.md"
_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\S+))?")


def locate(name: str | PathLike[str]) -> Path:
    """The folder of the bundled checkpoint, of a local one, or of `user/name[@revision]` on the Hub."""
    folder = BUNDLED_FOLDER if name == BUNDLED else Path(name)
    if not folder.exists() and isinstance(name, str) and (hub_id := _HUB_ID.fullmatch(name)):
        from huggingface_hub import snapshot_download

        with hub_errors(f"{name}: no such folder, and the Hub did not supply it"):
            wanted = [*CHECKPOINT_FILES, LEARNT]  # never its code
            folder = Path(snapshot_download(hub_id[1], revision=hub_id[2], allow_patterns=wanted))
    if not folder.is_dir():
        raise InputError(f"{name}: no such folder. A checkpoint is the folder that `r2hp train --output` wrote.")
    if missing := [file for file in CHECKPOINT_FILES if not (folder / file).is_file()]:
        advice = " Call the tokenizer's `save_pretrained` too." if missing[0] == TOKENIZER else ""
        raise InputError(f"{name}: not an r2hp checkpoint; it has no {', '.join(missing)}.{advice}")
    try:
        config = read_config(folder)
        model_type, is_newer = architecture_of(config), (config.get("format_version") or 0) > FORMAT_VERSION
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{name}: not an r2hp checkpoint; its {CONFIG} names no model type.") from error
    if is_newer:
        raise InputError(f"{name}: saved by a newer r2hp (format {config['format_version']}). Upgrade r2hp.")
    if model_type not in list(Architecture):
        raise InputError(f"{name}: not an r2hp checkpoint, but a {model_type!r} model.")
    return folder


def read_config(folder: Path) -> dict[str, Any]:
    return migrate(json.loads((folder / CONFIG).read_bytes()))


def damaged(folder: Path, cause: str) -> InputError:
    return InputError(f"{folder}: the checkpoint is damaged: {cause}")
