"""Progress and notices go to standard error, so that standard output holds only results."""

import logging
import re
from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console

_Item = TypeVar("_Item")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
stdout = Console(markup=False, highlight=False, emoji=False)
stderr = Console(stderr=True, markup=False, highlight=False, emoji=False)


def track(items: Iterable[_Item], description: str) -> Iterable[_Item]:
    """A progress bar on a terminal, and nothing in a log file."""
    from rich import progress

    return progress.track(
        items, description, console=stderr, transient=True, refresh_per_second=2, disable=not stderr.is_terminal
    )


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)


class NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        style = "red" if record.levelno >= logging.ERROR else "yellow" if record.levelno >= logging.WARNING else "dim"
        stderr.print(printable(record.getMessage()), style=style, soft_wrap=True)
