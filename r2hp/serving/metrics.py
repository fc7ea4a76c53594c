"""What Prometheus reads."""

import os

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from .settings import METRICS_FOLDER_VARIABLE

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        self._requests = Counter("r2hp_requests", "Requests answered.", ["path", "status"], registry=own)
        self._reviews = Counter("r2hp_reviews", "Reviews in requests that succeeded.", ["path"], registry=own)
        self._seconds = Histogram("r2hp_request_seconds", "Time to answer.", ["path"], buckets=_SECONDS, registry=own)
        if METRICS_FOLDER_VARIABLE in os.environ:  # any worker then answers for all
            self._registry = CollectorRegistry()
            MultiProcessCollector(self._registry)
        else:
            ProcessCollector(registry=own)

    def record(self, path: str, status: int, reviews: int, seconds: float) -> None:
        self._requests.labels(path, status).inc()
        self._reviews.labels(path).inc(reviews)
        self._seconds.labels(path).observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)
