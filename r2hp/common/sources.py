"""Where our own source files are. They are found without importing them, which would import torch."""

from importlib.util import find_spec
from pathlib import Path


def package_folder(name: str) -> Path:
    return Path(find_spec(name).origin).parent  # type: ignore[arg-type, union-attr]


def model_source() -> list[Path]:
    """The files of `modeling_r2hp` that are saved with a checkpoint."""
    return sorted(path for path in package_folder("modeling_r2hp").glob("*.py") if path.stem != "__init__")
