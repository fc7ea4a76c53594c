"""What the readers say about a file that they can read. Each notice is logged, and can be collected as data."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from .errors import Remedy

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Notice:
    source: str  # the file, and perhaps its row
    message: str
    remedy: Remedy | None = None
    level: int = logging.WARNING

    def __str__(self) -> str:
        return f"{self.source}: {self.message}" + (f" {self.remedy.advice}" if self.remedy else "")


_collected: ContextVar[list[Notice] | None] = ContextVar("notices", default=None)


def notify(source: str, message: str, remedy: Remedy | None = None, level: int = logging.WARNING) -> None:
    _give(Notice(source, message, remedy, level))


@contextmanager
def collecting_notices() -> Iterator[list[Notice]]:
    """The notices that this thread gives within the block, which then are not logged."""
    notices: list[Notice] = []
    token = _collected.set(notices)
    try:
        yield notices
    finally:
        _collected.reset(token)


@contextmanager
def merging_notices() -> Iterator[None]:
    """Say once what is true of many files."""
    try:
        with collecting_notices() as notices:
            yield
    finally:
        alike: dict[str, list[Notice]] = defaultdict(list)
        for notice in notices:
            alike[notice.message].append(notice)
        for first, *others in alike.values():
            more = len({notice.source for notice in others} - {first.source})
            _give(replace(first, source=f"{first.source} and {more:,} more") if more else first)


def _give(notice: Notice) -> None:
    if (notices := _collected.get()) is None:
        logger.log(notice.level, str(notice))
    elif notice not in notices[-100:]:  # a file may be read twice
        notices.append(notice)
