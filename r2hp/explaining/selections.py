"""Which metadata keys the selector picks, over many reviews."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ..common.choices import SelectorName
from ..inputs.batching import scoring_batches
from ..inputs.rendering import NO_METADATA, product_keys
from ..inputs.texts import Texts
from ..inputs.tokens import WordTokenizer
from ..runtime.batches import Model, run_batches


class Selections(NamedTuple):
    keys: np.ndarray  # the one that each review was read against
    policies: list[np.ndarray]  # log-probabilities (B, K), a batch at a time

    @classmethod
    def of(cls, model: Model, words: WordTokenizer, texts: Texts) -> "Selections":
        tokens, keys_of = words.spool([texts]), [product_keys(product) or [NO_METADATA] for product in texts.products]
        keys, policies = np.empty(len(texts.reviews), object), []
        for rows, outputs in run_batches(model, tokens, scoring_batches(tokens.lengths)):
            slots = zip(texts.product_index[rows], outputs["slot"], strict=True)
            keys[rows] = [keys_of[product][slot] for product, slot in slots]
            policies.append(outputs["policy"])
        return cls(keys, policies)


def key_shares(keys: np.ndarray, most: int | None = None) -> dict[str, float]:
    """How often each key was picked, commonest first."""
    return {key: count / len(keys) for key, count in Counter(keys).most_common(most)}


def reads_metadata(config: Any) -> bool:
    return getattr(config, "selector", SelectorName.NONE) != SelectorName.NONE
