"""EG-CNN's topic embeddings."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation

from modeling_r2hp.token_ids import FIRST_PIECE

from ...inputs.tokens import Ragged


def word_topics(reviews: Ragged, vocab_size: int, topics: int) -> np.ndarray:
    """Each piece's distribution over the topics that LDA finds in the reviews."""
    rows = np.arange(len(reviews.lengths)).repeat(reviews.lengths)
    is_word = (reviews.ids >= FIRST_PIECE).astype(np.float32)  # so that no topic knows the rating
    counts = csr_array((is_word, (rows, reviews.ids)), (len(reviews.lengths), vocab_size))
    lda = LatentDirichletAllocation(
        topics, learning_method="online", max_iter=1, max_doc_update_iter=20, random_state=0
    )
    weights = lda.fit(counts).components_.T
    return weights / weights.sum(1, keepdims=True)
