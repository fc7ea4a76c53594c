"""A rendered review as words and sentences, and its score when some of them are changed."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..common.arithmetic import sigmoid
from ..inputs.rendering import LINE_END, RATING_MARKERS, TITLE_END
from ..inputs.texts import Texts
from ..inputs.tokens import Ragged, split_words
from ..runtime.engine import Engine

# Thai and its neighbours, kana and Han, where a run between spaces may be a whole paragraph.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_SENTENCE_END = re.compile("[.!?。\uff01\uff1f؟।][\"')\u201d]*$")
_LONGEST_RUN = 4_000  # characters of one such run, which is far more than a model reads


class Passage:
    def __init__(self, engine: Engine, review: str, product: str) -> None:
        self._engine = engine
        self._tokens = engine.tokenise(Texts([review], [product], np.zeros(1, np.int64)))
        self.ids = self._tokens.reviews.row(0)
        self.outputs = engine.model(self._tokens.batch(np.arange(1)))
        self.score = float(sigmoid(self.outputs["logits"])[0])

        runs = split_words([review], engine.words.max_tokens)[0].as_py()
        parts = [
            part
            for run, size in zip(runs, engine.words(runs).lengths, strict=True)
            for part in self._words_in(run, size)
        ]
        self.texts, self._opens_run = [text for text, _, _ in parts], [opens for _, _, opens in parts]
        self.word_of = np.arange(len(parts)).repeat([size for _, size, _ in parts])[: len(self.ids)]  # for each token
        marks = (LINE_END, TITLE_END, *RATING_MARKERS)
        self.words = [int(word) for word in np.unique(self.word_of) if self.texts[word] not in marks]

    def sentences(self) -> list[list[int]]:
        """Each one's words. A title is a sentence."""
        sentences: list[list[int]] = []
        for word in self.words:
            if not sentences or sentences[-1][-1] != word - 1 or _SENTENCE_END.search(self.texts[word - 1]):
                sentences.append([])
            sentences[-1].append(word)
        return sentences

    def text_of(self, words: Sequence[int]) -> str:
        return "".join(" " * self._opens_run[word] + self.texts[word] for word in words).strip()

    def without(self, words: Sequence[int]) -> np.ndarray:
        is_deleted = np.zeros(len(self.texts), bool)
        is_deleted[words] = True
        return self.ids[~is_deleted[self.word_of]]

    def tokens_of(self, text: str) -> np.ndarray:
        return self._engine.words([text]).ids

    def changes(self, variants: Sequence[np.ndarray]) -> np.ndarray:
        """How far each variant's score is above the review's own."""
        lengths = np.fromiter(map(len, variants), np.int64)
        reviews = Ragged.of(np.concatenate([self.ids[:0], *variants]), lengths)
        tokens = replace(self._tokens, reviews=reviews, product_index=np.zeros(len(variants), np.int64))
        return self._engine.token_scores(tokens).astype(float) - self.score

    def _words_in(self, run: str, size: int) -> list[tuple[str, int, bool]]:
        """Each word's text, its number of tokens, and whether a space comes before it."""
        if not _UNSPACED.search(run):
            return [(run, size, True)]
        run = run[:_LONGEST_RUN].encode(errors="replace").decode()
        offsets = self._engine.words.backend.encode(run, add_special_tokens=False).offsets
        starts, sizes = np.unique([0, *(start for start, _ in offsets[1:])], return_counts=True)
        stops = [*starts[1:], len(run)]
        return [(run[start:stop], count, not start) for start, stop, count in zip(starts, stops, sizes, strict=True)]
