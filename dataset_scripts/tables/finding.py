"""Finds the files that a path stands for: itself, standard input, or those in a folder or a zip archive."""

import re
import shutil
import sys
import zipfile
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path, PurePath
from typing import IO

from ..atomic import ScratchFolder
from ..errors import InputError
from ..notices import notify
from .files import File

STANDARD_INPUT = "-"
DATA_FILE = re.compile(
    r".*\.(?:csv|tsv|json|jsonl|ndjson|xml|parquet|pq|xls[xmb]?|ods|gz|bz2|xz|zst|zstd|zip)", re.IGNORECASE
)
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_SHOWN = 5


def files_at(path: Path, besides: Collection[Path] = ()) -> list[File]:
    """`besides` are files with another part in the job, such as its output, which a folder may also hold."""
    if str(path) == STANDARD_INPUT:
        return _unzipped(_spooled("standard input", sys.stdin.buffer))
    if path.is_dir():
        others = {other.resolve() for other in besides}
        inside = (each for each in path.rglob("*") if each.is_file() and each.resolve() not in others)
        names = _data_files(str(path), (each.relative_to(path).as_posix() for each in inside))
        return [file for name in names for file in _unzipped(File.at(path / name))]
    if path.is_fifo():
        with path.open("rb") as pipe:
            return _unzipped(_spooled(str(path), pipe))
    if not path.is_file():
        raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}.")
    return _unzipped(File.at(path))


def _spooled(name: str, stream: IO[bytes]) -> File:
    """A stream can be read only once, so it is copied to a folder that lasts as long as the File."""
    folder = ScratchFolder()
    with Path(folder.name, "input").open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return File(name, lambda: Path(folder.name, "input").open("rb"))


def _unzipped(file: File) -> list[File]:
    with file.open_stored() as stored:
        if stored.read(4) != b"PK\x03\x04":
            return [file]
    try:
        archive = zipfile.ZipFile(file.path or file.open_stored())
    except (zipfile.BadZipFile, NotImplementedError):
        return [file]  # the reader of workbooks reports it
    if _WORKBOOK_PARTS & set(archive.namelist()):
        return [file]
    names = _data_files(file.name, (member.filename for member in archive.infolist() if not member.is_dir()))
    return [File(f"{file.name}/{name}", partial(_open_member, file.name, archive, name)) for name in names]


def _open_member(source: str, archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    try:
        return archive.open(name)
    except (RuntimeError, zipfile.BadZipFile) as error:  # a password, or a rare method of compression
        raise InputError(f"{source}: {name} cannot be unpacked ({error}). Extract it first.") from error


def _data_files(source: str, names: Iterable[str]) -> list[str]:
    """Those named as data, or all if none is. Hidden files are the system's own."""
    visible = [name for name in names if not any(part.startswith((".", "_", "~$")) for part in PurePath(name).parts)]
    if not visible:
        raise InputError(f"{source}: there is no file in it.")
    data = list(filter(DATA_FILE.fullmatch, visible)) or visible
    if others := sorted(set(visible) - set(data)):
        listed = ", ".join(others[:_SHOWN]) + ", ..." * (len(others) > _SHOWN)
        notify(source, f"not named as data, and so not read: {listed}.")
    return sorted(data, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))  # 2 before 10
