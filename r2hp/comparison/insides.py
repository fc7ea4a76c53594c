"""What trained networks attend to: the selector's keys, their embeddings, and MTNL's attention."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from modeling_r2hp import MTNLForSequenceClassification
from modeling_r2hp.segments import tidy_reviews

from ..checkpoints.checkpoint import Checkpoint
from ..explaining.selections import Selections, key_shares
from ..inputs.rendering import product_keys
from ..inputs.texts import Texts
from ..runtime.pytorch import run_model
from .figures import category_groups
from .running import Run

_REVIEWS_SEARCHED, _KEYS_SHOWN, _KEYS_EMBEDDED = 20_000, 5, 70
_SAMPLE_REVIEWS, _SAMPLE_CHARACTERS = 6, (200, 600)


def chosen_keys(run: Run) -> dict[str, dict[str, float]]:
    """In each category, the share of test reviews that were read against each of the likeliest keys."""
    checkpoint, reviews = Checkpoint.load(run.folder), _some_test_reviews(run)
    keys = Selections.of(partial(run_model, checkpoint.model), checkpoint.words, Texts.of(reviews)).keys
    categories = category_groups(reviews["category"].to_numpy())
    return {category: key_shares(keys[rows], _KEYS_SHOWN) for category, rows in categories.items()}


def key_embeddings(run: Run) -> dict[str, np.ndarray]:
    """The commonest keys, each as the selector sees it."""
    checkpoint = Checkpoint.load(run.folder)
    counts = Counter(key for product in Texts.of(_some_test_reviews(run)).products for key in product_keys(product))
    weights = checkpoint.model.embeddings.weight.detach().numpy()
    most_tokens = checkpoint.model.config.max_key_tokens
    return {
        key: weights[checkpoint.words([key]).ids[:most_tokens]].mean(0)
        for key, _ in counts.most_common(_KEYS_EMBEDDED)
        if key
    }


@torch.inference_mode()
def attention_samples(run: Run) -> list[dict[str, Any]]:
    """Test reviews from the lowest score to the highest. Each n-gram's attention is shared among its words."""
    checkpoint, reviews = Checkpoint.load(run.folder), Texts.of(run.experiment.sample.part("test")).reviews
    model, targets = checkpoint.model, run.experiment.sample.targets("test", run.experiment.task)
    assert isinstance(model, MTNLForSequenceClassification)
    order = np.argsort(run.scores)
    readable = [row for row in order if _SAMPLE_CHARACTERS[0] < len(reviews[row]) < _SAMPLE_CHARACTERS[1]] or list(
        order
    )
    samples = []
    for place in np.unique(np.linspace(0, len(readable) - 1, _SAMPLE_REVIEWS).astype(int)):
        row = readable[place]
        ids = torch.from_numpy(checkpoint.words.reviews([reviews[row]]).padded(np.arange(1)))
        words = model.words.split(tidy_reviews(ids, model.config.max_review_tokens, reads_rating=False))
        spelt = checkpoint.tokenizer.batch_decode([pieces[pieces > 0] for pieces in words.distinct[words.numbers[0]]])
        weights = sum(
            np.convolve(attention, np.ones(window) / window)[: len(spelt)]
            for attention, window in zip(model.classify(ids)["attention"][0].numpy(), model.config.windows, strict=True)
        )
        shaded = list(zip(spelt, (weights / np.max(weights)).tolist(), strict=True))
        samples.append({"score": float(run.scores[row]), "target": float(targets[row]), "words": shaded})
    return samples


def _some_test_reviews(run: Run) -> pa.Table:
    test = run.experiment.sample.part("test")
    return test.take(np.sort(np.random.default_rng(0).permutation(len(test))[:_REVIEWS_SEARCHED]))
