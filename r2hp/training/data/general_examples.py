"""The `general` recipe's batches: comparable reviews side by side, with made-up junk beside them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dataset_scripts.labels import Votes, corpus_numbers
from dataset_scripts.options import Label
from modeling_r2hp.token_ids import FIRST_PIECE, LINE_END, PAD

from ...evaluation.agreement import comparable_groups
from ...inputs.rendering import TITLE_END
from ...inputs.tokens import Batch, WordTokenizer, stacked
from ...ranking.groups import places_within
from ...runtime.pytorch import as_tensors
from ..made_up.junk import HONEST, KINDS, Junk
from ..recipes import Recipe
from .examples import Examples
from .spool import Part

_TOGETHER = 8  # comparable reviews that stay in one batch
_SMALLEST_BATCH = 4 * _TOGETHER
_LARGEST_CORPUS = 1.5  # times the median one's reviews, in an epoch; or the largest site would set the weights
_MADE_UP_SHARE, _PADDED_SHARE = 1 / 3, 1 / 6  # of a batch's real reviews
_PADDINGS, _APPENDED_SHARE = ["filler", "off_subject", "advert", "gibberish"], 0.8
_MADE_UP_HOST_SHARE = 0.4  # of padded reviews; or any sentence on a new kind of product would look like padding
_KIND_SHARES = [0.34, 0.13, 0.1, 0.15, 0.1, 0.12, 0.06]  # in the order of KINDS
_TITLED_SHARE, _TITLE_TOKENS = 0.4, (1, 7)  # of made-up texts; otherwise a title would vouch for a review
_PARAGRAPHED_SHARE = 0.3  # likewise
_DISGUISED_SHARE, _DISGUISE_TOKENS = 0.25, (5, 25)  # of adverts, which open as a real review does


class GeneralBatch(NamedTuple):
    inputs: list[Tensor]  # the real reviews, then the made-up texts, then some real ones padded with junk
    groups: Tensor  # of comparable reviews; this and the next five have one number for each real review
    up: Tensor
    down: Tensor  # NaN unless the site has down-votes and the review has a label
    helpful: Tensor
    products: Tensor
    corpora: Tensor
    kinds: Tensor  # of the made-up texts
    paddings: Tensor  # (padded, 2): where the junk starts and stops


class GeneralExamples(Examples):
    def __init__(self, part: Part, words: WordTokenizer, recipe: Recipe) -> None:
        super().__init__(part, words, recipe)
        columns, votes = part.small_columns, Votes.of(part.small_columns, part.label)
        has_label = votes.labelled & (part.label is not Label.COUNT)
        self.groups, self.categories = comparable_groups(columns), corpus_numbers(columns)
        down = np.where(has_label, votes.down, np.nan)
        self.targets = [self.groups, votes.up, down, votes.helpful.astype(np.float32), self.products, self.categories]
        sizes = np.bincount(self.categories)
        self._kept_shares = (_LARGEST_CORPUS * np.median(sizes) / sizes)[self.categories]
        self._junk = Junk(words)
        self._title_end, self._max_tokens = words([TITLE_END]).ids.astype(np.int64), words.max_tokens
        self._stops = [words.backend.token_to_id(stop) or PAD for stop in ".。"]

    def batches(self, size: int, rng: np.random.Generator) -> list[np.ndarray]:
        place = places_within(self.groups, rng.random(len(self)))
        clique = np.unique(place // _TOGETHER * len(self) + self.groups, return_inverse=True)[1]
        draws = rng.random(clique.max() + 1)[clique]
        rows = np.flatnonzero(draws < self._kept_shares)
        rows = rows[np.argsort((draws / self._kept_shares.clip(max=1))[rows], kind="stable")]
        size = max(size, _SMALLEST_BATCH)
        return np.split(rows, range(size, len(rows), size))

    def batch(self, rows: np.ndarray, rng: np.random.Generator, device: torch.device) -> GeneralBatch:  # type: ignore[override]
        inputs, kinds, paddings = self.inputs(rows, rng), np.zeros(0, int), np.zeros((0, 2), int)
        if not self.recipe.fine_tunes:  # which leaves the parts that find junk as they are
            inputs, kinds, paddings = self._with_junk(inputs, rng)
        targets = as_tensors((*(column[rows] for column in self.targets), kinds, paddings), device)
        return GeneralBatch(as_tensors(inputs, device), *targets)

    def _with_junk(self, real: Batch, rng: np.random.Generator) -> tuple[Batch, np.ndarray, np.ndarray]:
        rows = real.review_ids
        kinds = rng.choice(len(KINDS), int(np.ceil(len(rows) * _MADE_UP_SHARE)), p=_KIND_SHARES)
        texts = [self._made_up(KINDS[kind], ids, rng) for kind, ids in zip(kinds, rows, strict=False)]
        written = np.flatnonzero(list(map(len, texts)))  # the vocabulary may be for none of the passages' languages
        padded = [self._padded(ids, rng) for ids in rows[-int(np.ceil(len(rows) * _PADDED_SHARE)) :]]
        inputs = real._replace(
            review_ids=stacked([*rows, *(texts[row] for row in written), *(ids for ids, _ in padded)]),
            product_index=np.concatenate(
                [real.product_index[part] for part in (slice(None), written, slice(-len(padded), None))]
            ),
        )
        return inputs, kinds[written], np.array([span for _, span in padded])

    def _padded(self, real: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, tuple[int, int]]:
        """A real review with junk after or before it, and the junk's start and stop."""
        words = real[(real >= FIRST_PIECE) | (real == LINE_END)]
        if rng.random() < _MADE_UP_HOST_SHARE and len(honest := self._junk.write(HONEST, rng)):
            words = honest
        junk = self._junk.write(_PADDINGS[rng.integers(len(_PADDINGS))], rng, like=words)
        if rng.random() < _APPENDED_SHARE:
            return np.concatenate([words, junk])[: self._max_tokens], (len(words), self._max_tokens)
        return np.concatenate([junk, words])[: self._max_tokens], (0, len(junk))

    def _made_up(self, kind: str, real: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A made-up text, laid out as real ones are."""
        opening = real[real >= FIRST_PIECE][: rng.integers(*_DISGUISE_TOKENS)]
        is_disguised = kind == "advert" and rng.random() < _DISGUISED_SHARE
        ids = self._junk.write(kind, rng, like=opening if is_disguised else None)
        if not len(ids):
            return ids
        if rng.random() < _PARAGRAPHED_SHARE:
            stops = np.flatnonzero(np.isin(ids, self._stops))
            ids = np.insert(ids, stops[rng.random(len(stops)) < 0.5] + 1, LINE_END)
        if is_disguised:
            ids = np.concatenate([opening, ids])
        if rng.random() < _TITLED_SHARE:
            ids = np.insert(ids, min(int(rng.integers(*_TITLE_TOKENS)), len(ids)), self._title_end)
        return ids[: self._max_tokens]
