"""Runs a model over rendered reviews, tokenising the next ones while it works."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from tokenizers import Tokenizer

from dataset_scripts.errors import first_line

from ..checkpoints.locating import TOKENIZER, damaged, read_config
from ..common.arithmetic import sigmoid
from ..common.choices import RecipeName
from ..common.hardware import choose_device, scoring_threads
from ..inputs.batching import scoring_batches
from ..inputs.texts import Texts
from ..inputs.tokens import Batch, TokenisedReviews, WordTokenizer
from .batches import Model, in_row_order, run_batches

_Tag = TypeVar("_Tag")
Outputs = dict[str, np.ndarray]  # each has a row for each review
Reader = Callable[[Batch, Outputs], Outputs]  # takes what is wanted from a batch and the model's outputs for it
_Pending = list[tuple[int, Iterator[tuple[np.ndarray, Outputs]]]]  # a part's first row, and its batches under way
_FEWEST_FOR_A_THREAD = 8  # fewer reviews are scored in less time than a thread takes to start
_REVIEWS_AT_ONCE = 2_500  # enough to find reviews of like length
_CPU_TOKENS, _GPU_TOKENS = 6_144, 65_536  # a CPU's batch should stay in its cache
_GENERAL_CPU_TOKENS = 16_384  # its states are one to a sentence, so more tokens fit


class Engine:
    def __init__(self, model: Model, words: WordTokenizer, folder: Path, device: str = "cpu", threads: int = 1) -> None:
        self.model, self.words, self.folder, self.device, self.threads = model, words, folder, device, threads
        self.batch_tokens = _CPU_TOKENS if device == "cpu" else _GPU_TOKENS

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
        device = choose_device(device)
        if device == "cpu":
            from .graph import Graph

            engine = cls(Graph(folder), words, folder, device, threads or scoring_threads())
            if config["recipe"] == RecipeName.GENERAL:
                engine.batch_tokens = _GENERAL_CPU_TOKENS
            return engine
        from ..checkpoints.checkpoint import Checkpoint
        from .pytorch import run_model

        return cls(partial(run_model, Checkpoint.load(folder).model.to(device)), words, folder, device)

    def run(self, texts: Texts, read: Reader) -> Outputs:
        if len(texts.reviews) < _FEWEST_FOR_A_THREAD:
            return self._collect([(0, self._batches(self.tokenise(texts), read))], read)
        ((_, outputs),) = self.stream([(None, texts)], read)
        return outputs

    def tokenise(self, texts: Texts) -> TokenisedReviews:
        return TokenisedReviews(self.words.reviews(texts.reviews), self.words(texts.products), texts.product_index)

    def token_scores(self, tokens: TokenisedReviews) -> np.ndarray:
        """On the calling thread."""
        return sigmoid(self._collect([(0, self._batches(tokens, _logits))], _logits)["logits"])

    def stream(self, parts: Iterable[tuple[_Tag, Texts]], read: Reader) -> Iterator[tuple[_Tag, Outputs]]:
        """Each part's outputs. The model is kept one part ahead, so it also works while the caller reads and writes."""
        pool = ThreadPoolExecutor(self.threads)  # one for each call, so that a Scorer survives a fork
        try:
            waiting: list[tuple[_Tag, _Pending]] = []
            for tag, texts in parts:
                waiting.append((tag, self._submit(texts, read, pool)))
                if len(waiting) > 1:
                    ready, pending = waiting.pop(0)
                    yield ready, self._collect(pending, read)
            yield from ((tag, self._collect(pending, read)) for tag, pending in waiting)
        finally:
            pool.shutdown(cancel_futures=True)

    def _submit(self, texts: Texts, read: Reader, pool: ThreadPoolExecutor) -> _Pending:
        products, pending = self.words(texts.products), []
        for start in range(0, len(texts.reviews), _REVIEWS_AT_ONCE):
            part = slice(start, start + _REVIEWS_AT_ONCE)
            tokens = TokenisedReviews(self.words.reviews(texts.reviews[part]), products, texts.product_index[part])
            pending.append((start, self._batches(tokens, read, pool)))
        return pending

    def _batches(
        self, tokens: TokenisedReviews, read: Reader, pool: ThreadPoolExecutor | None = None
    ) -> Iterator[tuple[np.ndarray, Outputs]]:
        batches = scoring_batches(tokens.lengths, self.batch_tokens)
        return run_batches(lambda batch: read(batch, self.model(batch)), tokens, batches, pool)

    def _collect(self, pending: _Pending, read: Reader) -> Outputs:
        done = [(start + rows, outputs) for start, batches in pending for rows, outputs in batches]
        if not done:  # one blank review shows the outputs' names and shapes
            return {name: values[:0] for name, values in self.run(Texts([""], [""], np.zeros(1, int)), read).items()}
        reviews = sum(len(rows) for rows, _ in done)
        return {name: in_row_order([(rows, each[name]) for rows, each in done], reviews) for name in done[0][1]}


def _logits(_: Batch, outputs: Outputs) -> Outputs:
    return {"logits": outputs["logits"]}
