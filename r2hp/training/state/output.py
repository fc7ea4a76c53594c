"""The folder that a run writes."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dataset_scripts import InputError
from dataset_scripts.atomic import ScratchFolder, writing_errors

from ...checkpoints.locating import RESULTS
from ..settings import TrainSettings

TRACKERS, STATE_FOLDER = "trackers", "training_state"
STATE = Path(STATE_FOLDER, "state.pt")


def check_output(settings: TrainSettings) -> None:
    folder = Path(settings.output)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: a file, where --output must be a folder.")
    held = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if (folder / STATE).exists() and not (settings.resume or settings.overwrite):
        raise InputError(f"{folder} holds an unfinished run. Pass --resume to continue it, or --overwrite to restart.")
    holds_only_leftovers = STATE_FOLDER in held and held <= {STATE_FOLDER, TRACKERS}
    can_resume = settings.resume and held & {STATE_FOLDER, RESULTS}
    if held and not (settings.overwrite or holds_only_leftovers or can_resume):
        raise InputError(f"{folder} is not empty. Choose another --output, or pass --overwrite to replace its model.")
    nearest = next(parent for parent in (folder, *folder.absolute().parents) if parent.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}).") from error


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` once all are written. Other files there stay."""
    with writing_errors(folder), ScratchFolder(folder / STATE_FOLDER) as scratch:
        yield Path(scratch)
        # The results go last, since they say that the run is complete.
        for file in sorted(Path(scratch).iterdir(), key=lambda file: file.name == RESULTS):
            file.replace(folder / file.name)
