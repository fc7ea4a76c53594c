"""`r2hp serve` on loopback: beside int8 DistilBERT behind the same server, beside the Scorer, and under long load."""

import statistics
from collections.abc import Iterator, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

import typer

from dataset_scripts import read_reviews
from r2hp import Scorer
from r2hp.common.hardware import scoring_threads
from r2hp.serving.running import listen, prepared_app
from r2hp.serving.settings import ServeSettings

from .common import seconds_of
from .load import Load, requests, started
from .workloads import sample

_ROWS, _BATCH, _PAGE, _CLIENTS = 20_000, 1_000, 50, 8
_SERVE = ("-m", "r2hp", "serve", "--port", "0", "--device", "cpu")
app = typer.Typer()


@app.command()
def speed(data: str, seconds: float = 3, rounds: int = 3) -> None:
    """The systems take turns, and each figure is the median of the rounds."""
    rows, cores = _rows(data), scoring_threads()
    singles, batches = (partial(requests, "/score", _bodies(rows, size)) for size in (1, _BATCH))
    with (
        started(*_SERVE) as one,
        started(*_SERVE, "--workers", str(cores), workers=cores) as several,
        started("-m", "benchmarks.server_speed", "peer") as peer,
    ):
        servers = {"r2hp": one, f"r2hp, {cores} workers": several, "DistilBERT, ONNX int8": peer}
        streams = {name: singles() for name in servers}
        for clients in (1, _CLIENTS):
            turns = [
                [servers[name].load(seconds, (streams[name], clients))[0] for name in servers] for _ in range(rounds)
            ]
            for name, own in zip(servers, zip(*turns, strict=True), strict=True):
                _report(f"One review a request, {clients} at once; {name}", own)

        scorer, bodies, stream = Scorer.from_pretrained(device="cpu"), _bodies(rows, _BATCH), batches()
        direct, served = [], []
        for _ in range(1 + rounds):  # the first lets both learn the words
            direct.append(len(rows) / seconds_of(lambda: [scorer.score(**body) for body in bodies]))
            served.append(one.load(seconds, (stream, 1))[0].rate * _BATCH)
        in_python, over_http = (statistics.median(rates[1:]) for rates in (direct, served))
        print(f"Batches of {_BATCH:,}: {over_http:,.0f} reviews a second, {over_http / in_python:.0%} of the Scorer's")

        _report(f"/rank of {_PAGE}", one.load(seconds, (requests("/rank", _bodies(rows, _PAGE)), 1)))
        _report("/explain of one", one.load(seconds, (requests("/explain", _bodies(rows, 1)), 1)))
        large = requests("/score", _bodies(rows, 5 * _BATCH))
        loads = one.load(3 * seconds, (large, 2), (singles(), 1), (requests("/health"), 1))
        for name, load in zip(
            (f"Batches of {5 * _BATCH:,}", "Beside them, one review", "And /health"), loads, strict=True
        ):
            _report(name, [load])


@app.command()
def endurance(data: str, minutes: int = 5) -> None:
    """Eight clients, with every kind of request."""
    rows = _rows(data)
    kinds = [("/score", 1, 5), ("/score", _BATCH, 1), ("/rank", _PAGE, 1), ("/explain", 1, 1)]
    groups: list[tuple[Iterator[bytes], int]] = [(requests(path, _bodies(rows, n)), count) for path, n, count in kinds]
    with started(*_SERVE) as server:
        for half in range(1, 2 * minutes + 1):
            loads = server.load(30, *groups)
            answered, errors = sum(len(load.latencies) for load in loads), sum(load.errors for load in loads)
            print(f"{half / 2} min: {answered:,} requests, {errors} errors, {server.megabytes:.0f} MB", flush=True)


@app.command(hidden=True)
def peer() -> None:
    from .speed_peers import DISTILBERT, on_onnx_int8

    score, settings = on_onnx_int8(DISTILBERT), ServeSettings(port=0)
    scorer: Any = SimpleNamespace(
        score=lambda rows, *_, **__: score([f"{r['title']} {r['text']}" for r in rows]).clip(0, 1)
    )
    listen(prepared_app(scorer, settings), settings)


def _rows(data: str) -> list[dict[str, Any]]:
    return sample(read_reviews(data)[0], _ROWS).select(["text", "title", "rating", "metadata"]).to_pylist()


def _bodies(rows: list[dict[str, Any]], size: int) -> list[dict[str, Any]]:
    """Each review goes with its own product."""
    return [
        {
            "reviews": [{key: row[key] for key in ("text", "title", "rating")} for row in part],
            "product": [{field["key"]: field["value"] for field in row["metadata"]} for row in part],
        }
        for part in (rows[start : start + size] for start in range(0, len(rows), size))
    ]


def _report(name: str, loads: Sequence[Load]) -> None:
    rate = statistics.median(load.rate for load in loads)
    usual, slow = (statistics.median(load.milliseconds(quantile) for load in loads) for quantile in (0.5, 0.99))
    errors = sum(load.errors for load in loads)
    print(f"{name}: {rate:,.1f} a second; median {usual:.1f} ms, 99th percentile {slow:.1f} ms; {errors} errors")


if __name__ == "__main__":
    app()
