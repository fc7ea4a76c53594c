"""Starting embeddings for a vocabulary, from a Hub encoder or a GloVe or word2vec text file."""

import gzip
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from dataset_scripts.errors import InputError, first_line
from modeling_r2hp.token_ids import FIRST_PIECE, WORD_START

_FILE_SUFFIXES = {".txt", ".vec", ".gz", ".bin"}
_BATCH_WORDS = 512
logger = logging.getLogger(__name__)


class Source(Protocol):
    def vectors(self, words: list[str]) -> dict[str, np.ndarray]:
        """A vector for each of the words that the source knows."""


def open_source(name: str) -> Source:
    """Open the source now, so that a wrong name stops a run before any long work."""
    path = Path(name)
    if path.is_file():
        return VectorFile(path)
    if path.suffix in _FILE_SUFFIXES:
        raise InputError(f"{name}: no such embeddings file. Pass --embeddings none to learn them from scratch.")
    try:
        return HubEncoder(
            AutoModel.from_pretrained(name, trust_remote_code=False),
            AutoTokenizer.from_pretrained(name, trust_remote_code=False),
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load the encoder {name}: {first_line(error)}\n"
            "Pass --embeddings none to learn embeddings from scratch, or name a GloVe or word2vec text file."
        ) from error


def piece_vectors(source: Source, pieces: list[str]) -> torch.Tensor:
    """A row for each piece, of zeros where the source has no vector."""
    words = [piece.removeprefix(WORD_START).lower() for piece in pieces]
    vectors = source.vectors(sorted(set(words[FIRST_PIECE:]) - {""}))
    rows = [row for row in range(FIRST_PIECE, len(words)) if words[row] in vectors]
    if len(rows) < 2:
        raise InputError("The embeddings know almost none of these reviews' words. Pass --embeddings none.")
    logger.info(f"Pretrained vectors cover {len(rows):,} of {len(pieces):,} pieces.")
    known = torch.tensor(np.stack([vectors[words[row]] for row in rows]), dtype=torch.float32)
    return torch.zeros(len(pieces), known.size(1)).index_copy(0, torch.tensor(rows), known)


def copy_vectors(vectors: torch.Tensor, weight: torch.Tensor) -> None:
    """Overwrite the rows of `weight` that have a vector with its principal components, keeping the weights' scale."""
    rows = vectors.any(1)
    known = vectors[rows] - vectors[rows].mean(0)
    components = known @ torch.linalg.svd(known, full_matrices=False).Vh[: weight.shape[1]].T
    with torch.no_grad():
        weight[rows, : components.shape[1]] = components * (weight.std() / components.std())


@dataclass
class HubEncoder:
    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase

    def vectors(self, words: list[str]) -> dict[str, np.ndarray]:
        """The encoder's mean output for each word on its own."""
        encoded = sorted(zip(self.tokenizer(words)["input_ids"], words, strict=True), key=lambda pair: len(pair[0]))
        return dict(zip((word for _, word in encoded), self._encode([ids for ids, _ in encoded]).numpy(), strict=True))

    def own_piece_vectors(self, piece_ids: list[int]) -> torch.Tensor:
        """The same for pieces of the encoder's own vocabulary."""
        opening, closing = self.tokenizer("")["input_ids"][:-1], self.tokenizer("")["input_ids"][-1:]
        return self._encode([[*opening, piece_id, *closing] for piece_id in piece_ids])

    @torch.no_grad()
    def _encode(self, rows: list[list[int]]) -> torch.Tensor:
        means = []
        for start in range(0, len(rows), _BATCH_WORDS):
            inputs = self.tokenizer.pad({"input_ids": rows[start : start + _BATCH_WORDS]}, return_tensors="pt")
            mask = inputs["attention_mask"][..., None]
            means.append((self.model(**inputs).last_hidden_state * mask).sum(1).float() / mask.sum(1))
        return torch.cat(means)


@dataclass
class VectorFile:
    path: Path

    def vectors(self, words: list[str]) -> dict[str, np.ndarray]:
        wanted, size = set(words), 0
        vectors: dict[str, np.ndarray] = {}
        opener = gzip.open if self.path.suffix == ".gz" else open
        with opener(self.path, "rt", encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                word, _, cells = line.rstrip().partition(" ")
                if not word or (number == 1 and cells.isdigit()):  # word2vec starts with its shape
                    continue
                size = size or len(cells.split())
                # Files list words by frequency, so the first spelling is the usual one.
                if (word.lower() in wanted and word.lower() not in vectors) or not vectors:
                    vectors[word.lower()] = self._parse(cells, size, number)
        return vectors

    def _parse(self, cells: str, size: int, line: int) -> np.ndarray:
        try:
            return np.asarray_chkfinite(cells.split(), np.float32).reshape(max(size, 1))
        except ValueError as error:
            raise InputError(
                f"{self.path}, line {line}: expected a word and its numbers, as in a GloVe or word2vec text file."
            ) from error
