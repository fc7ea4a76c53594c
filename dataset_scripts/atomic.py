"""Writes that happen whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar
from weakref import WeakSet

from .errors import InputError

_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


class ScratchFolder(tempfile.TemporaryDirectory[str]):
    """A temporary folder that a process can also remove when a signal ends it."""

    _open: ClassVar[WeakSet["ScratchFolder"]] = WeakSet()

    def __init__(self, parent: Path | None = None) -> None:
        super().__init__(prefix=".r2hp-", dir=parent)
        self._process = os.getpid()
        self._open.add(self)

    @classmethod
    def remove_all(cls) -> None:
        for folder in list(cls._open):
            if folder._process == os.getpid():  # a forked worker must leave its parent's
                shutil.rmtree(folder.name, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file beside `path`, which takes its place only if the block succeeds."""
    target = path.resolve()
    if target.is_dir():
        raise InputError(f"{path}: a folder, where the output must be a file.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = ScratchFolder(target.parent)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from error
    with scratch as folder, writing_errors(path):
        temporary = Path(folder, target.name)
        temporary.touch()
        usual_mode = temporary.stat().st_mode  # some writers make files that only their owner can read
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file)  # or a power cut could leave the new name on an empty file
        temporary.chmod(target.stat().st_mode if target.exists() else usual_mode)
        temporary.replace(target)


@contextmanager
def writing_errors(path: Path | str) -> Iterator[None]:
    """A full disk's own error does not say what was being written."""
    try:
        yield
    except OSError as error:
        if error.errno not in _CANNOT_WRITE:
            raise
        raise InputError(f"{path}: cannot be written ({os.strerror(error.errno)}); nothing was replaced.") from error
