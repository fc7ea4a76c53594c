"""What flags are judged on, in about 200 bytes a review."""

from typing import NamedTuple

import numpy as np

from ..inputs.rendering import TITLE_END
from ..inputs.tokens import Batch, WordTokenizer
from .copies import signatures

UNIT = 127  # a direction is kept in eight bits a number


class Evidence(NamedTuple):
    signature: np.ndarray  # for finding copies. The rest is from the bundled model, and None if that was not asked.
    junk: np.ndarray | None = None  # (reviews, kinds): log-odds from the text alone
    incident: np.ndarray | None = None  # log-odds that it reports a fault in the order, or a danger
    relevance: np.ndarray | None = None  # log-odds that the product's metadata is its own
    letters: np.ndarray | None = None
    topic: np.ndarray | None = None  # a direction
    topic_size: np.ndarray | None = None  # how much the review says on that topic
    language: np.ndarray | None = None  # a direction


class EvidenceReader:
    """Takes `Evidence`'s fields from a batch and the outputs of a model for it."""

    def __init__(self, words: WordTokenizer) -> None:
        vocabulary = words.backend.get_vocab(with_added_tokens=False)
        self._is_word = np.zeros(words.backend.get_vocab_size(), bool)
        self._is_word[[number for piece, number in vocabulary.items() if piece[-1].isalnum()]] = True
        self._title_end = int(words([TITLE_END]).ids[-1])

    def __call__(self, batch: Batch, outputs: dict[str, np.ndarray], judges_junk: bool = True) -> dict[str, np.ndarray]:
        evidence = {"signature": signatures(batch.review_ids, self._is_word, self._title_end)}
        if judges_junk:
            evidence |= {
                name: outputs[name].astype(np.float16) for name in ("junk", "incident", "relevance", "letters")
            }
            evidence |= {name: _direction(outputs[name]) for name in ("topic", "language")}
            evidence["topic_size"] = np.linalg.norm(outputs["topic"], axis=1).astype(np.float16)
        return evidence


def _direction(vectors: np.ndarray) -> np.ndarray:
    return np.rint(UNIT * vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)).astype(np.int8)
