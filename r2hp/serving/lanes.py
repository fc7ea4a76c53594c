"""Keeps large requests from holding up small ones."""

from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from .answering import Refused

_Result = TypeVar("_Result")
# An effort is a number of bytes to score. The first takes a millisecond or two, which a thread would add half to.
_TINY_EFFORT, _SMALL_EFFORT = 8 << 10, 512 << 10
_SMALL_AT_ONCE, _LARGE_AT_ONCE = 4, 1  # one large request already uses every core
_MOST_SMALL_WAITING, _MOST_LARGE_WAITING = 512, 16  # each holds its body in memory


class Lanes:
    def __init__(self) -> None:
        self._small = CapacityLimiter(_SMALL_AT_ONCE), _MOST_SMALL_WAITING
        self._large = CapacityLimiter(_LARGE_AT_ONCE), _MOST_LARGE_WAITING

    async def run(self, work: Callable[[], _Result], effort: int) -> _Result:
        if effort <= _TINY_EFFORT:
            return work()
        lane, most_waiting = self._small if effort <= _SMALL_EFFORT else self._large
        if lane.statistics().tasks_waiting >= most_waiting:
            raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, "Too many requests are waiting.", {"Retry-After": "1"})
        return await to_thread.run_sync(work, limiter=lane)
