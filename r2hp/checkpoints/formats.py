"""The versions of a checkpoint's format, and how an older config becomes a current one."""

from typing import Any

from ..common.choices import RecipeName

FORMAT_VERSION = 1  # what this release writes, and the newest that it reads


def migrate(config: dict[str, Any]) -> dict[str, Any]:
    """Every config passes through here as it is read. The stored file is never changed."""
    if config.get("recipe") is None:  # format 1 need not name it, and only `best` read structure there
        config = config | {"recipe": str(RecipeName.BEST if config.get("reads_structure") else RecipeName.PAPER)}
    return config
