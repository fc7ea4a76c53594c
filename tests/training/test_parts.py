import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dataset_scripts import read_reviews
from r2hp.inputs.batching import scoring_batches, training_batches
from r2hp.inputs.texts import Texts
from r2hp.training.calibration import fit_platt
from r2hp.training.made_up.gaming import Gamer
from r2hp.training.made_up.reviews import made_up_reviews
from r2hp.training.objectives.offsets import ProductOffsets


@given(st.lists(st.integers(0, 300), min_size=1, max_size=400))
def test_batches_hold_every_row_once(lengths):
    lengths = np.array(lengths)
    scoring = scoring_batches(lengths, 1000)
    for batches in (scoring, training_batches(lengths, 3, np.random.default_rng(0))):
        assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(len(batch) * lengths[batch].max() <= 1000 for batch in scoring)


def test_calibration_recovers_what_made_the_votes():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=30_000)
    mean = 1 / (1 + np.exp(-(0.5 * logits + 1)))
    assert fit_platt(logits, rng.random(len(mean)) < mean) == pytest.approx((0.5, 1), abs=0.04)


def test_calibration_never_reverses_the_order():
    assert fit_platt(np.array([-1.0, 1.0] * 50), np.array([1, 0] * 50))[0] > 0


def test_offsets_leave_differences_between_categories_to_the_model():
    products = np.array([0, 0, 0, 1, 2])
    offsets = ProductOffsets(products, categories=np.array([0, 0, 0, 0, 1]))
    offsets.weight.data = torch.tensor([1.0, 5.0, 9.0])
    assert offsets(torch.tensor(products)).tolist() == [-1, -1, -1, 3, 0]


def test_only_the_most_reviewed_products_get_an_offset(monkeypatch):
    monkeypatch.setattr("r2hp.training.objectives.offsets._MOST_PRODUCTS", 2)
    offsets = ProductOffsets(np.array([0, 0, 1, 2, 2]), categories=np.zeros(5, int))
    offsets.weight.data = torch.tensor([1.0, 5.0])
    assert offsets(torch.arange(3)).tolist() == [-2, 0, 2]


def test_gamed_reviews_keep_the_original_and_add_to_it(scorer):
    tokens = scorer.engine.tokenise(Texts.of(read_reviews(made_up_reviews(4, 8))[0]))
    batch = tokens.batch(np.arange(30))
    gamed = Gamer(scorer.engine.words, tokens).alter(batch, 30, np.random.default_rng(0))
    for before, after in zip(batch.review_ids, gamed.review_ids, strict=True):
        (rating, *words), (kept_rating, *longer) = before[before > 0], after[after > 0]
        assert (kept_rating, len(longer) > len(words)) == (rating, True)
        assert words in (longer[: len(words)], longer[-len(words) :])
