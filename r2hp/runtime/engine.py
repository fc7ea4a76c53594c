"""Runs a model over rendered reviews, tokenising the next ones while it works."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from tokenizers import Tokenizer

from dataset_scripts.errors import first_line

from ..checkpoints.locating import TOKENIZER, damaged, read_config
from ..common.arithmetic import sigmoid
from ..common.hardware import has_gpu, scoring_threads
from ..inputs.batching import scoring_batches
from ..inputs.texts import Texts
from ..inputs.tokens import TokenisedReviews, WordTokenizer
from .batches import Model, in_row_order, run_batches

_Tag = TypeVar("_Tag")
_Pending = list[tuple[Iterator[tuple[np.ndarray, np.ndarray]], int]]  # batches under way, and their number of reviews
_FEWEST_FOR_A_THREAD = 8  # fewer reviews are scored in less time than a thread takes to start
_REVIEWS_AT_ONCE = 2_500  # enough to find reviews of like length
_CPU_TOKENS, _GPU_TOKENS = 6_144, 65_536  # a CPU's batch should stay in its cache


class Engine:
    def __init__(self, model: Model, words: WordTokenizer, threads: int = 1, batch_tokens: int = _CPU_TOKENS) -> None:
        self.model, self.words, self._threads, self._batch_tokens = model, words, threads, batch_tokens

    @classmethod
    def load(cls, folder: Path, device: str | None, threads: int | None) -> "Engine":
        """ONNX Runtime on a CPU, and PyTorch on any other device."""
        config = read_config(folder)
        try:
            words = WordTokenizer(Tokenizer.from_file(str(folder / TOKENIZER)), config["max_review_tokens"])
        except Exception as error:  # `tokenizers` raises nothing narrower
            raise damaged(folder, f"{TOKENIZER}: {first_line(error)}") from error
        if words.backend.get_vocab_size() != config.get("vocab_size"):
            raise damaged(folder, f"{TOKENIZER} belongs to another model.")
        device = device or ("cuda" if has_gpu() else "cpu")
        if device == "cpu":
            from .graph import Graph

            return cls(Graph(folder), words, threads or scoring_threads())
        from ..checkpoints.checkpoint import Checkpoint
        from .pytorch import run_model

        return cls(partial(run_model, Checkpoint.load(folder).model.to(device)), words, 1, _GPU_TOKENS)

    def scores(self, texts: Texts) -> np.ndarray:
        if len(texts.reviews) < _FEWEST_FOR_A_THREAD:
            return self.token_scores(self.tokenise(texts))
        ((_, scores),) = self.stream([(None, texts)])
        return scores

    def tokenise(self, texts: Texts) -> TokenisedReviews:
        return TokenisedReviews(self.words.reviews(texts.reviews), self.words(texts.products), texts.product_index)

    def token_scores(self, tokens: TokenisedReviews) -> np.ndarray:
        """On the calling thread."""
        return sigmoid(in_row_order(self._logits(tokens), len(tokens.lengths)))

    def stream(self, parts: Iterable[tuple[_Tag, Texts]]) -> Iterator[tuple[_Tag, np.ndarray]]:
        """Each part's scores. The model is kept one part ahead, so it also works while the caller reads and writes."""
        pool = ThreadPoolExecutor(self._threads)  # one for each call, so that a Scorer survives a fork
        try:
            waiting: list[tuple[_Tag, _Pending]] = []
            for tag, texts in parts:
                waiting.append((tag, self._submit(texts, pool)))
                if len(waiting) > 1:
                    yield _collect(*waiting.pop(0))
            yield from (_collect(*part) for part in waiting)
        finally:
            pool.shutdown(cancel_futures=True)

    def _submit(self, texts: Texts, pool: ThreadPoolExecutor) -> _Pending:
        products, pending = self.words(texts.products), []
        for start in range(0, len(texts.reviews), _REVIEWS_AT_ONCE):
            part = slice(start, start + _REVIEWS_AT_ONCE)
            tokens = TokenisedReviews(self.words.reviews(texts.reviews[part]), products, texts.product_index[part])
            pending.append((self._logits(tokens, pool), len(tokens.lengths)))
        return pending

    def _logits(
        self, tokens: TokenisedReviews, pool: ThreadPoolExecutor | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        batches = scoring_batches(tokens.lengths, self._batch_tokens)
        return run_batches(lambda batch: self.model(batch)["logits"], tokens, batches, pool)


def _collect(tag: _Tag, pending: _Pending) -> tuple[_Tag, np.ndarray]:
    logits = [in_row_order(batches, reviews) for batches, reviews in pending]
    return tag, sigmoid(np.concatenate([np.zeros(0, np.float32), *logits]))
