"""From raw text to scores in Python, beside the peers: in bulk, one at a time, and in the stock pipeline."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from transformers import pipeline

import modeling_r2hp  # noqa: F401 - lets the pipeline load our model
from dataset_scripts.labels import Votes, choose_label
from r2hp import Scorer, text_pairs
from r2hp.checkpoints.locating import BUNDLED_FOLDER
from r2hp.common.hardware import has_native_bf16
from r2hp.comparison.features import titled_texts
from r2hp.comparison.stack import Stack
from r2hp.comparison.transformer import MAX_TOKENS

from .common import median_seconds, seconds_of
from .speed_peers import DISTILBERT, MINILM, Peer, on_onnx_int8, on_torch
from .workloads import by_length, sample

_ROWS, _STACK_ROWS, _TRANSFORMER_ROWS, _SINGLE_CALLS = 20_000, 5_000, 100, 200
_DTYPE = torch.bfloat16 if has_native_bf16() else torch.float32


def load_peers() -> dict[str, Peer]:
    peers = {"DistilBERT, fp32": on_torch(DISTILBERT, torch.float32)}
    if has_native_bf16():
        peers |= {"DistilBERT, bf16": on_torch(DISTILBERT, _DTYPE), "MiniLM, bf16": on_torch(MINILM, _DTYPE)}
    return peers | {"DistilBERT, ONNX int8": on_onnx_int8(DISTILBERT), "MiniLM, ONNX int8": on_onnx_int8(MINILM)}


def bulk(table: pa.Table, peers: dict[str, Peer], rounds: int) -> dict[str, dict[str, float]]:
    """Reviews a second. Each round has a new Scorer, which remembers no word."""
    training = sample(table, _ROWS)
    stack = Stack(0).fit(training, Votes.of(training, choose_label(table)).helpful)
    rates: dict[str, dict[str, float]] = {}
    for name, reviews in by_length(table, _ROWS).items():
        scorers = [Scorer.from_pretrained(device="cpu") for _ in range(1 + rounds)]
        texts = titled_texts(reviews[:_TRANSFORMER_ROWS])
        jobs: dict[str, tuple[int, Callable[[], object]]] = {
            "r2hp": (len(reviews), partial(_score_afresh, scorers, *_as_python(reviews))),
            "TF-IDF stack": (len(reviews[:_STACK_ROWS]), partial(stack.score, reviews[:_STACK_ROWS])),
            **{peer: (len(texts), partial(score, texts)) for peer, score in peers.items()},
        }
        seconds = median_seconds({system: job for system, (_, job) in jobs.items()}, rounds, warm_up=not rates)
        rates[name] = {system: rows / seconds[system] for system, (rows, _) in jobs.items()}
    return rates


def single(table: pa.Table, peers: dict[str, Peer]) -> dict[str, float]:
    """The 99th percentile of one call, in milliseconds. No review is scored twice."""
    reviews, scorer = sample(table, _SINGLE_CALLS + 5), Scorer.from_pretrained(device="cpu")
    calls: dict[str, list[Callable[[], object]]] = {
        "r2hp": [partial(scorer.score, [review], product) for review, product in zip(*_as_python(reviews), strict=True)]
    }
    calls |= {name: [partial(score, [text]) for text in titled_texts(reviews)] for name, score in peers.items()}
    return {name: 1000 * float(np.quantile(list(map(seconds_of, each))[5:], 0.99)) for name, each in calls.items()}


def stock_pipeline(table: pa.Table, rounds: int) -> dict[str, float]:
    """Reviews a second, sorted by length for both. Only ours is also given the product."""
    reviews = sample(table, 20 * _TRANSFORMER_ROWS)
    pairs = sorted(text_pairs(reviews), key=lambda pair: len(pair["text"]))
    texts = sorted(titled_texts(reviews[:_TRANSFORMER_ROWS]), key=len)
    ours = pipeline("text-classification", str(BUNDLED_FOLDER), device="cpu")
    theirs = pipeline("text-classification", DISTILBERT, dtype=_DTYPE, device="cpu")
    jobs: dict[str, Callable[[], object]] = {
        "r2hp": partial(ours, pairs, batch_size=64),
        "DistilBERT": partial(theirs, texts, batch_size=8, truncation=True, max_length=MAX_TOKENS),
    }
    seconds = median_seconds(jobs, rounds)
    return {"r2hp": len(pairs) / seconds["r2hp"], "DistilBERT": len(texts) / seconds["DistilBERT"]}


def _as_python(reviews: pa.Table) -> tuple[list[dict[str, Any]], list[dict[str, str]]]:
    products = [{field["key"]: field["value"] for field in fields} for fields in reviews["metadata"].to_pylist()]
    return reviews.select(["text", "title", "rating"]).to_pylist(), products


def _score_afresh(scorers: list[Scorer], reviews: list[dict[str, Any]], products: list[dict[str, str]]) -> None:
    scorers.pop().score(reviews, products)
