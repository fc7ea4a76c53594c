"""The training rows, served as batches of tensors."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dataset_scripts.labels import Votes
from modeling_r2hp.token_ids import PAD

from ...inputs.batching import training_batches
from ...inputs.rendering import render_review
from ...inputs.texts import Texts
from ...inputs.tokens import Batch, Ragged, WordTokenizer
from ...ranking.groups import product_numbers, text_numbers
from ...runtime.pytorch import as_tensors
from ..made_up.gaming import Gamer
from ..recipes import Recipe
from .spool import Part

_GAMED_SHARE_OF_BATCHES, _GAMED_REVIEWS = 1 / 3, 16
_HIDDEN_MULTIPLES = np.array([[1], [1], [2]])  # of the recipe's `hidden_share`: for ratings, titles and metadata


class Targets(NamedTuple):
    """Each is (B, 1), to broadcast over the sampled fields."""

    helpful: Tensor
    up: Tensor
    down: Tensor
    product: Tensor
    rating: Tensor  # 0 where there is none


class TrainingBatch(NamedTuple):
    inputs: list[Tensor]
    targets: Targets
    gamed_inputs: list[Tensor] | None  # the first few reviews, altered to cheat


class Examples:
    def __init__(self, part: Part, words: WordTokenizer, recipe: Recipe) -> None:
        self.recipe, self.label = recipe, part.label
        columns = part.small_columns
        votes, ratings = Votes.of(columns, part.label), np.nan_to_num(columns["rating"].to_numpy())
        self.products = product_numbers(columns)
        self.categories = text_numbers(columns["category"])
        self.targets = [votes.helpful.astype(np.float32), votes.up, votes.down, self.products, ratings]

        tokens = words.spool(map(Texts.of, part.tables()))
        self._no_product = len(tokens.products.lengths)
        self.tokens = replace(tokens, products=Ragged.of(tokens.products.ids, np.append(tokens.products.lengths, 0)))
        self._text_start = (ratings > 0).astype(np.int8)
        titles = (table["title"].to_pylist() for table in part.tables(["title"]))
        self._title_lengths = np.concatenate(
            [words.reviews(render_review("", title) for title in some).lengths for some in titles]
        )
        self._gamer = Gamer(words, tokens) if recipe.gaming_penalty else None

    def __len__(self) -> int:
        return len(self.products)

    def batches(self, size: int, rng: np.random.Generator) -> list[np.ndarray]:
        """One epoch's."""
        return training_batches(self.tokens.lengths, size, rng)

    def inputs(self, rows: np.ndarray, rng: np.random.Generator) -> Batch:
        """Rating, title and metadata are optional when scoring, so each is hidden some of the time."""
        draws = rng.random((len(_HIDDEN_MULTIPLES), len(rows)))
        no_rating, no_title, no_product = draws < _HIDDEN_MULTIPLES * self.recipe.hidden_share
        batch = self.tokens.batch(rows, np.where(no_product, self._no_product, self.tokens.product_index[rows]))
        place = np.arange(batch.review_ids.shape[1]) - self._text_start[rows, None]
        in_title = (place >= 0) & (place < self._title_lengths[rows, None])
        batch.review_ids[(no_rating[:, None] & (place < 0)) | (no_title[:, None] & in_title)] = PAD
        return batch

    def batch(self, rows: np.ndarray, rng: np.random.Generator, device: torch.device) -> TrainingBatch:
        batch, gamed = self.inputs(rows, rng), None
        if self._gamer and rng.random() < _GAMED_SHARE_OF_BATCHES:
            gamed = as_tensors(self._gamer.alter(batch, _GAMED_REVIEWS, rng), device)
        targets = Targets(*as_tensors((column[rows, None] for column in self.targets), device))
        return TrainingBatch(as_tensors(batch, device), targets, gamed)
