"""A server in a process of its own on loopback, and clients that keep it busy for a set time."""

import asyncio
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import numpy as np
import orjson
import psutil

_HOST = "127.0.0.1"


@dataclass
class Load:
    seconds: float = 0.0
    latencies: list[float] = field(default_factory=list)
    errors: int = 0

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def milliseconds(self, quantile: float) -> float:
        return 1000 * float(np.quantile(self.latencies, quantile))


@dataclass
class Server:
    port: int
    process: psutil.Process

    @property
    def megabytes(self) -> float:
        return sum(each.memory_info().rss for each in (self.process, *self.process.children())) / 2**20

    def load(self, seconds: float, *groups: tuple[Iterator[bytes], int]) -> list[Load]:
        """Each group is requests, and how many clients share them. A client sends one as soon as it has an answer."""

        async def client(requests: Iterator[bytes], load: Load) -> None:
            reader, writer = await asyncio.open_connection(_HOST, self.port)
            while (sent := time.perf_counter()) < started + seconds:
                writer.write(next(requests))
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
                load.latencies.append(time.perf_counter() - sent)
                load.errors += not head.startswith(b"HTTP/1.1 200")
            load.seconds = time.perf_counter() - started
            writer.close()

        async def clients() -> None:
            pairs = zip(groups, loads, strict=True)
            await asyncio.gather(*(client(requests, load) for (requests, count), load in pairs for _ in range(count)))

        started, loads = time.perf_counter(), [Load() for _ in groups]
        asyncio.run(clients())
        return loads


def requests(path: str, bodies: Sequence[Any] = (None,)) -> Iterator[bytes]:
    """Encoded beforehand, since the clients share the server's cores. None is a GET."""

    def encoded(body: Any) -> bytes:
        method, content = ("GET", b"") if body is None else ("POST", orjson.dumps(body))
        return f"{method} {path} HTTP/1.1\r\nHost: {_HOST}\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content

    return cycle(list(map(encoded, bodies)))


@contextmanager
def started(*arguments: str, workers: int = 1) -> Iterator[Server]:
    """Python's `arguments` must start a server on a free port."""
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            for line in process.stderr or ():
                log += line
                if (address := re.search(rf"http://{_HOST}:(\d+)", log)) and log.count("startup complete") == workers:
                    yield Server(int(address[1]), psutil.Process(process.pid))
                    return
            raise RuntimeError(log)
        finally:
            process.terminate()
