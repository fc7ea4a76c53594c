"""Datasets on the Hub, and DatasetDicts."""

import re
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..cells.parsing import parse_split
from ..errors import InputError, first_line
from ..tables.finding import DATA_FILE
from ..tables.memory import as_arrow

# owner/name, then optionally :config, @revision, and /files
_REFERENCE = re.compile(
    r"(?P<scheme>hf://?datasets/)?(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<config>[\w.-]+))?"
    r"(?:@(?P<revision>refs/(?:pr|convert)/\w+|[^/]+))?(?:/(?P<files>.+))?"
)
_FORMS = "Name a config as OWNER/NAME:CONFIG, or files as hf://datasets/OWNER/NAME/PATH."


def is_hub_dataset(name: str, may_be_bare: bool) -> bool:
    """A bare OWNER/NAME is one only if it cannot be a file."""
    if not (reference := _REFERENCE.fullmatch(name)):
        return False
    could_be_file = reference["files"] or DATA_FILE.fullmatch(name) or Path(name).exists()
    return bool(reference["scheme"]) or (may_be_bare and not could_be_file)


def fetch(name: str) -> list[Any]:
    """The named files, downloaded to the Hub's cache, or else the dataset as a DatasetDict."""
    reference = _REFERENCE.fullmatch(name)
    assert reference is not None
    repository, config, revision, files = reference.group("repository", "config", "revision", "files")
    if config and files:
        raise InputError(f"{name}: name a config or files, not both.")
    try:
        if files:
            return _download(repository, revision, files)
        from datasets import load_dataset  # slow to import, and files do not need it

        return [load_dataset(repository, config, revision=revision)]
    except (OSError, RuntimeError, ValueError) as error:
        cause = f"{name}: no such file, and no Hub dataset could be loaded: {first_line(error)}"
        raise InputError(cause if files else f"{cause}\n{_FORMS}") from error


def _download(repository: str, revision: str | None, pattern: str) -> list[Path]:
    from huggingface_hub import snapshot_download

    patterns = [pattern, f"{pattern.rstrip('/')}/*"]
    folder = Path(snapshot_download(repository, repo_type="dataset", revision=revision, allow_patterns=patterns))
    cached = sorted(path for path in folder.rglob("*") if path.is_file())  # with what earlier runs fetched
    files = [path for path in cached if any(fnmatch(path.relative_to(folder).as_posix(), each) for each in patterns)]
    if not files:
        raise ValueError(f"it has no file {pattern}.")
    return files


def is_dataset_dict(source: Any) -> bool:
    return (
        isinstance(source, Mapping) and bool(source) and all(hasattr(part, "with_format") for part in source.values())
    )


def with_splits(parts: Mapping[str, Any]) -> pa.Table:
    """One table from a DatasetDict. The parts' names are the splits, unless there is only one."""
    tables = []
    for name, part in parts.items():
        table = as_arrow(part)
        if len(parts) > 1 and "split" not in table.column_names:
            try:
                table = table.append_column("split", pa.repeat(parse_split(str(name)), len(table)))
            except InputError:
                table = table.append_column("split", pa.nulls(len(table), pa.string()))
        tables.append(table)
    return pa.concat_tables(tables, promote_options="permissive")
