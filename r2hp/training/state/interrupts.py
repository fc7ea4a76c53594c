"""Holds Ctrl-C and SIGTERM back until the state is saved."""

import signal
import threading
from types import FrameType
from typing import Any


class Interrupts:
    """A signal is only noted inside the block, and takes effect when the block ends. A second Ctrl-C acts at once."""

    def __init__(self) -> None:
        self.received = 0
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> "Interrupts":
        if threading.current_thread() is threading.main_thread():
            self._handlers = {number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        if self.received:
            signal.raise_signal(self.received)

    def _note(self, number: int, _: FrameType | None) -> None:
        if self.received == number == signal.SIGINT:  # launchers repeat SIGTERM unasked
            raise KeyboardInterrupt
        self.received = number
