"""Turns whatever names the reviews or the products into a list of single files and tables."""

from collections.abc import Collection
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from .corpora import hub
from .tables.finding import files_at


def each_source(source: Any, besides: Collection[Path] = ()) -> list[Any]:
    """A list of texts is taken for a list of paths, and a path may be a dataset on the Hub.

    A folder's files are taken `besides` those that have another part in the job.
    """
    if isinstance(source, list | tuple) and all(isinstance(item, str | PathLike) for item in source):
        return [each for item in source for each in each_source(item, besides)]
    if isinstance(source, str | PathLike):
        if hub.is_hub_dataset(name := fspath(source), may_be_bare=isinstance(source, str)):
            return [each for part in hub.fetch(name) for each in each_source(part)]
        return files_at(Path(source), besides)
    return [hub.with_splits(source) if hub.is_dataset_dict(source) else source]
