"""The one path from rendered text to the model's inputs."""

import tempfile
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from tokenizers import Tokenizer

from .rendering import LINE_END
from .texts import Texts

_ID = np.uint16
_NO_LIMIT = 1 << 30
_REMEMBERED_WORDS, _LONGEST_REMEMBERED = 400_000, 40


@dataclass(frozen=True)
class Ragged:
    """Rows of token ids, as spans of one array."""

    ids: np.ndarray
    lengths: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, ids: np.ndarray, lengths: np.ndarray) -> "Ragged":
        return cls(ids, lengths, lengths.cumsum() - lengths)

    def row(self, row: int) -> np.ndarray:
        return self.ids[self.starts[row] : self.starts[row] + self.lengths[row]]

    def flat(self, rows: np.ndarray) -> "Ragged":
        """A copy of the given rows, end to end."""
        lengths = self.lengths[rows]
        starts = lengths.cumsum() - lengths
        return Ragged(
            self.ids[(self.starts[rows] - starts).repeat(lengths) + np.arange(lengths.sum())], lengths, starts
        )

    def padded(self, rows: np.ndarray) -> np.ndarray:
        flat = self.flat(rows)
        inside = np.arange(max(flat.lengths.max(), 1)) < flat.lengths[:, None]
        padded = np.zeros(inside.shape, np.int64)
        padded[inside] = flat.ids
        return padded


def stacked(rows: Sequence[np.ndarray]) -> np.ndarray:
    """Rows of ids of any lengths, padded into one array."""
    return Ragged.of(np.concatenate(rows), np.fromiter(map(len, rows), np.int64)).padded(np.arange(len(rows)))


class Batch(NamedTuple):
    """The arguments of the model's core."""

    review_ids: np.ndarray
    field_ids: np.ndarray
    field_owners: np.ndarray
    product_index: np.ndarray


@dataclass(frozen=True)
class TokenisedReviews:
    reviews: Ragged
    products: Ragged  # each distinct set of metadata once
    product_index: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return self.reviews.lengths

    def batch(self, rows: np.ndarray, products: np.ndarray | None = None) -> Batch:
        """The given reviews, with their own products unless others are given."""
        products = self.product_index[rows] if products is None else products
        distinct, product_index = np.unique(products, return_inverse=True)
        fields = self.products.flat(distinct)
        owners = np.arange(len(distinct)).repeat(fields.lengths)
        return Batch(self.reviews.padded(rows), fields.ids.astype(np.int64), owners, product_index)


def split_words(texts: Iterable[str], most: int) -> pa.ListArray:
    """The first `most` words of each rendered text. A line end is a word of its own."""
    spaced = pa.array([text.replace(LINE_END, f" {LINE_END} ") for text in texts], pa.large_string())
    words = pc.split_pattern(spaced, " ", max_splits=most)
    if pc.max(words.value_lengths()).as_py() == most + 1:
        return pc.list_slice(words, 0, most)  # without the rest of a long text, which is one "word"
    return words


class WordTokenizer:
    """A tokenizer's own ids for rendered texts, several times faster than calling it on them.

    No token spans a space, so each distinct word is tokenised once and the rest is looked up.
    """

    def __init__(self, backend: Tokenizer, max_review_tokens: int) -> None:
        backend.encode_special_tokens = True  # a typed "[PAD]" is text; tokenizer.json does not record this
        backend.no_padding()
        backend.no_truncation()
        self.backend, self.max_tokens = backend, max_review_tokens + 1  # and the rating
        self._ids_of = _WordIds(backend).__getitem__

    def __reduce__(self) -> tuple[type, tuple[Tokenizer, int]]:
        """Pickled without the words that it remembers."""
        return WordTokenizer, (self.backend, self.max_tokens - 1)

    def __call__(self, texts: Iterable[str], max_tokens: int = _NO_LIMIT) -> Ragged:
        split = split_words(texts, max_tokens)
        vocabulary = split.values.dictionary_encode()
        packed = list(map(self._ids_of, vocabulary.dictionary.to_pylist()))
        sizes = np.fromiter(map(len, packed), np.int64, len(packed)) // _ID().itemsize
        tokens = Ragged.of(np.frombuffer(b"".join(packed), _ID), sizes).flat(vocabulary.indices.to_numpy())
        bounds = np.append(tokens.starts, len(tokens.ids))[split.offsets.to_numpy()]
        return Ragged(tokens.ids, np.minimum(bounds[1:] - bounds[:-1], max_tokens), bounds[:-1])

    def reviews(self, texts: Iterable[str]) -> Ragged:
        return self(texts, self.max_tokens)

    def spool(self, parts: Iterable[Texts]) -> TokenisedReviews:
        """Tokenise any number of reviews into memory-mapped temporary files."""
        reviews, products = _RaggedFile(), _RaggedFile()
        numbers: dict[int, int] = {}
        product_index = [np.zeros(0, np.int64)]
        for texts in parts:
            reviews.append(self.reviews(texts.reviews))
            digests = [xxhash.xxh3_128_intdigest(product.encode()) for product in texts.products]
            fresh = {key: product for key, product in zip(digests, texts.products, strict=True) if key not in numbers}
            products.append(self(fresh.values()))
            product_index.append(
                np.array([numbers.setdefault(key, len(numbers)) for key in digests])[texts.product_index]
            )
        return TokenisedReviews(reviews.mapped(), products.mapped(), np.concatenate(product_index))


class _WordIds(dict[str, bytes]):
    def __init__(self, backend: Tokenizer) -> None:
        self._backend, self._model = backend, backend.model
        self._folds_case = backend.normalizer.normalize_str("A") == "a"
        known = {mark: backend.token_to_id(mark) for mark in ".,!?)"}
        self._endings = {mark: array("H", [number]).tobytes() for mark, number in known.items() if number is not None}

    def __missing__(self, word: str) -> bytes:
        if word[-1:] in self._endings and word[-2:-1].isalpha() and word.isascii():
            packed = self[word[:-1]] + self._endings[word[-1]]  # no piece has both a letter and punctuation
        elif word and word.isascii() and word.isprintable() and ":" not in word and "[" not in word:
            # No splitter would act on it, and a normaliser could only change its case.
            pieces = self._model.tokenize(f"▁{word.lower() if self._folds_case else word}")
            packed = array("H", [piece.id for piece in pieces]).tobytes()
        else:
            encoding = self._backend.encode(word.encode(errors="replace").decode(), add_special_tokens=False)
            packed = array("H", encoding.ids).tobytes()
        if len(self) > _REMEMBERED_WORDS:
            self.clear()
        if len(word) <= _LONGEST_REMEMBERED:
            self[word] = packed
        return packed


class _RaggedFile:
    """Rows appended to a file that has no name, so that not even a killed process leaves it behind."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - `mapped` closes it
        self._lengths = [np.zeros(0, np.int64)]

    def append(self, rows: Ragged) -> None:
        self._file.write(rows.flat(np.arange(len(rows.lengths))).ids.data)
        self._lengths.append(rows.lengths)

    def mapped(self) -> Ragged:
        with self._file:
            self._file.write(_ID().tobytes())  # an empty file cannot be mapped
            self._file.flush()
            return Ragged.of(np.asarray(np.memmap(self._file, _ID, "r"))[:-1], np.concatenate(self._lengths))
