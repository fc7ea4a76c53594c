"""The versions of a checkpoint's format, and how an older config becomes a current one."""

from typing import Any

from ..common.choices import Architecture, RecipeName

FORMAT_VERSION = 2  # what this release writes, and the newest that it reads
GENERAL_MODEL_TYPE = "r2hp-general"


def migrate(config: dict[str, Any]) -> dict[str, Any]:
    """Every config passes through here as it is read. The stored file is never changed."""
    if config.get("recipe") is None:  # format 1 need not name it, and only `best` read structure there
        config = config | {"recipe": str(RecipeName.BEST if config.get("reads_structure") else RecipeName.PAPER)}
    return config


def architecture_of(config: dict[str, Any]) -> str:
    """The `general` recipe's R²HP has classes of its own, and so a model type of its own."""
    return Architecture.R2HP if config["model_type"] == GENERAL_MODEL_TYPE else config["model_type"]
