"""Publishes a checkpoint as a Hub repository, in one commit."""

import logging
import shlex
import shutil
from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token

from dataset_scripts import InputError
from dataset_scripts.atomic import ScratchFolder
from dataset_scripts.corpora.yelp import YELP

from ..checkpoints.hub import hub_errors
from ..checkpoints.learnt import LearntProducts
from ..checkpoints.locating import CARD, locate
from ..common.choices import MADE_UP
from ..scoring.scorer import Scorer
from .card import LICENSE, LOCATION_LINE
from .folder import MODEL_TERMS, OWN_FILES, PUBLISHED, REQUIREMENTS, add_hub_files
from .space import space_files

_MODEL_SUFFIXES = (".py", ".safetensors", ".safetensors.index.json", ".bin", ".onnx", ".model")
logger = logging.getLogger(__name__)


def push(model: str | PathLike[str], repository: str, *, public: bool = False, space: bool = False) -> str:
    """Upload a checkpoint, or with `space` the demo with that checkpoint inside. Returns the commit's address."""
    folder = locate(model)
    check_corpora(Scorer.from_pretrained(folder, "cpu").config.corpora)  # loading also shows that it is whole
    if space:
        files = space_files(folder)
    else:
        files = _model_files(folder)
        files[CARD] = files[CARD].replace(LOCATION_LINE.encode(), f'MODEL = "{repository}"'.encode())

    retry = shlex.join(["r2hp", "push", str(model), repository, *["--public"] * public, *["--space"] * space])
    remedy = f"Nothing was lost. To retry: {retry}"
    repository = open_repository(repository, public, space, remedy)
    with hub_errors(f"Could not push to {repository}", remedy):
        address = _commit(repository, "space" if space else "model", files)
    logger.info(f"Pushed {len(files)} files: {address}")
    return address


def check_corpora(corpora: Collection[str]) -> None:
    if YELP in corpora:
        raise InputError(
            "This model learnt from Yelp's dataset, directly or through --init. Its terms forbid redistribution, "
            "so the model cannot be pushed."
        )
    if MADE_UP in corpora:
        raise InputError("This model learnt from the made-up examples, so it cannot be pushed. Train one with --data.")


def open_repository(repository: str, public: bool, space: bool = False, remedy: str = "") -> str:
    """Create the repository if it is new, and check that the token may write to it. Returns its full id."""
    if not get_token():
        raise InputError("Pushing needs a Hub token with write access. Run `hf auth login`, or set HF_TOKEN.")
    api, kind = HfApi(), "space" if space else "model"
    with hub_errors(f"Cannot push to {repository}", remedy):
        created = api.create_repo(
            repository, private=not public, repo_type=kind, space_sdk="gradio" if space else None, exist_ok=True
        )
        # Asking how a file would be uploaded needs write access, and changes nothing.
        api.preupload_lfs_files(created.repo_id, [CommitOperationAdd("config.json", b"{}")], repo_type=kind)
    return created.repo_id


def _model_files(folder: Path) -> dict[str, bytes]:
    """The code is always the installed one, whichever release wrote the folder."""
    with ScratchFolder() as scratch:
        for name in (name for name in OWN_FILES if (folder / name).is_file()):
            shutil.copyfile(folder / name, Path(scratch, name))
        LearntProducts.load(folder).save(Path(scratch))
        add_hub_files(Path(scratch))
        return {name: Path(scratch, name).read_bytes() for name in PUBLISHED if Path(scratch, name).is_file()}


def _commit(repository: str, kind: str, files: Mapping[str, bytes]) -> str:
    api = HfApi()
    present = api.list_repo_files(repository, repo_type=kind)
    if (
        LICENSE in present and files[LICENSE].decode(errors="replace").split() == MODEL_TERMS.split()
    ):  # it may be the publisher's own
        files = {name: content for name, content in files.items() if name != LICENSE}
    folders = {Path(name).parent for name in files}
    stale = [
        name
        for name in present
        if name not in (*files, LICENSE)
        and Path(name).parent in folders
        and (name in (*PUBLISHED, REQUIREMENTS) or name.endswith(_MODEL_SUFFIXES))
    ]
    operations: list[Any] = [*map(CommitOperationAdd, files, files.values()), *map(CommitOperationDelete, stale)]
    return api.create_commit(repository, operations, commit_message="Upload with r2hp", repo_type=kind).commit_url
