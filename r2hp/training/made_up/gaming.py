"""Reviews as someone who wants a higher score would alter them."""

import numpy as np
from tokenizers import Tokenizer

from modeling_r2hp.token_ids import FIRST_PIECE, KEY_END, LINE_END, PAD, START

from ...inputs.tokens import Batch, Ragged, TokenisedReviews, WordTokenizer, stacked
from .junk import Junk

_PADDINGS = ["filler", "filler", "filler", "off_subject", "off_subject", "gibberish"]
_TOKENS_SEARCHED = 5_000_000
_COMMON_SHARE = 1 / 25  # of the vocabulary, which lists the commonest pieces first
# A uniform draw picks the first trick whose bound is above it, and filler above them all.
_REPEAT_BELOW, _DESCRIPTION_BELOW, _PLATITUDES_BELOW = 0.15, 0.3, 0.55
_MOST_REPEATS, _MOST_PLATITUDES = 3, 7
_SHORTEST_PLATITUDE = 7  # tokens
_APPENDED_SHARE = 0.8  # the rest of the additions go before the review


class Gamer:
    def __init__(self, words: WordTokenizer, tokens: TokenisedReviews) -> None:
        self._junk = Junk(words)
        self._platitudes = _platitudes(tokens.reviews.ids[:_TOKENS_SEARCHED], words.backend)
        self._max_tokens = words.max_tokens

    def alter(self, batch: Batch, count: int, rng: np.random.Generator) -> Batch:
        """The batch's first `count` reviews, each repeated, padded with filler or given its product's description."""
        altered = []
        for ids, product in zip(batch.review_ids[:count], batch.product_index, strict=False):
            is_rating = (ids >= START) & (ids < FIRST_PIECE)
            words = ids[(ids != PAD) & ~is_rating]
            description = _longest_value(batch.field_ids[batch.field_owners == product])
            trick = rng.random()
            if trick < _REPEAT_BELOW:
                extra = np.tile(words, rng.integers(1, _MOST_REPEATS + 1))
            elif trick < _DESCRIPTION_BELOW and len(description):
                extra = description
            elif trick < _PLATITUDES_BELOW and len(self._platitudes.lengths):
                sentences = rng.integers(1, _MOST_PLATITUDES + 1)
                extra = self._platitudes.flat(rng.integers(len(self._platitudes.lengths), size=sentences)).ids
            else:
                extra = self._junk.write(rng.choice(_PADDINGS), rng, like=words)
            parts = (words, extra) if rng.random() < _APPENDED_SHARE else (extra, words)
            altered.append(np.concatenate([ids[is_rating], *parts])[: self._max_tokens])
        return batch._replace(review_ids=stacked(altered), product_index=batch.product_index[:count])


def _platitudes(ids: np.ndarray, tokenizer: Tokenizer) -> Ragged:
    """Real sentences made only of the commonest words. They vary more than any filler that we could write."""
    stops = np.flatnonzero(ids == tokenizer.token_to_id(".")) + 1
    rare_so_far = np.cumsum((ids < FIRST_PIECE) | (ids > _COMMON_SHARE * tokenizer.get_vocab_size()))
    chosen = (np.diff(rare_so_far[stops - 1]) == 0) & (np.diff(stops) >= _SHORTEST_PLATITUDE)
    return Ragged(ids, np.diff(stops)[chosen], stops[:-1][chosen])


def _longest_value(field_ids: np.ndarray) -> np.ndarray:
    line = max(np.split(field_ids, np.flatnonzero(field_ids == LINE_END)), key=len)
    return line[np.argmax(line == KEY_END) + 1 :] if len(line) else line
