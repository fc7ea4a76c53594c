"""Groups reviews of like length, so that little of a batch is padding."""

import numpy as np

MOST_ROWS = 512
_TOKENS_PER_BATCH = 8_192
_BATCHES_PER_POOL = 50


def scoring_batches(lengths: np.ndarray, tokens_per_batch: int = _TOKENS_PER_BATCH) -> list[np.ndarray]:
    """Row numbers, longest reviews first, in batches of about `tokens_per_batch` padded tokens."""
    order = np.argsort(-lengths, kind="stable")
    batches, start = [], 0
    while start < len(order):
        rows = min(max(tokens_per_batch // max(int(lengths[order[start]]), 1), 1), MOST_ROWS)
        batches.append(order[start : start + rows])
        start += rows
    return batches


def training_batches(lengths: np.ndarray, batch_size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Row numbers in shuffled batches. Sorting within random pools changes the batches each epoch."""
    order = rng.permutation(len(lengths))
    pool_size = batch_size * _BATCHES_PER_POOL
    batches = []
    for pool in np.split(order, range(pool_size, len(order), pool_size)):
        by_length = pool[np.argsort(lengths[pool], kind="stable")]
        batches += np.split(by_length, range(batch_size, len(pool), batch_size))
    return [batches[index] for index in rng.permutation(len(batches))]
