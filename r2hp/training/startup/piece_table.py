"""Makes the general model's fixed table from word vectors and a sample of the training reviews."""

import re

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize, pad

from modeling_r2hp import GeneralConfig
from modeling_r2hp.piece_table import PieceSums, Trait
from modeling_r2hp.token_ids import FIRST_PIECE, KEY_END, LINE_END, UNKNOWN, WORD_START

from ...inputs.rendering import TITLE_END
from ...inputs.tokens import Ragged
from .vocabulary import Pieces

_HALF_WEIGHT_AT = 3e-4  # the frequency of a piece that counts half in a topic (Arora, Liang and Ma, ICLR 2017)
_SHORTEST_WITH_A_TOPIC = 15  # tokens
_FEWEST_OF_A_PRODUCT = 3
_STYLE_STD = 1.0
_CLIPPED_SHARE = 1e-4  # of a block's largest numbers, which would otherwise coarsen the eight bits of the rest
# A character's worth in Latin letters, from the lengths of translations: Han, kana and Hangul.
_LETTERS_WORTH = {"[\u3400-\u9fff]": 3.3, "[\u3040-\u30ff]": 1.6, "[\uac00-\ud7af]": 2.3}
_PATTERNS = {
    Trait.WORD_START: f"^{WORD_START}",
    Trait.FRAGMENT: r"^(?![\u3040-\ud7af])[^\W\d]$",
    Trait.SYMBOL: rf"[^\w{WORD_START}.,!?;()'\"\-、。\u0300-\u0e7f]",
    Trait.EXCLAMATION: "!",
    Trait.FULL_STOP: "[.!?؟।][\"')]*$",
    Trait.HARD_STOP: rf"[。{TITLE_END}]$",
    Trait.TITLE_END: rf"^{WORD_START}?\{TITLE_END}$",
    Trait.COMMA: "[,、،]",
    Trait.QUESTION: "[?؟]",
    Trait.DIGIT: r"\d",
    Trait.UNIT: "[$€£¥₽₹%°]",
    Trait.BULLET: f"^{WORD_START}[-*+•·]$",
}


def make_piece_table(
    pieces: Pieces,
    vectors: Tensor | None,
    reviews: Ragged,
    products: np.ndarray,
    languages: list[Ragged],
    config: GeneralConfig,
) -> PieceSums:
    """`vectors` has a row for each piece. Without any, they are learnt from which pieces share a review.

    Word vectors remember their language. `languages` holds some texts in each, which show how to take that out.
    """
    counts = torch.tensor(np.bincount(reviews.ids, minlength=len(pieces))).float()
    rarities = -torch.tensor([score for _, score in pieces])
    is_text = torch.arange(len(pieces)) >= FIRST_PIECE
    frequencies = (counts / counts.sum() + (-rarities).exp()) / 2 * is_text
    weights = _HALF_WEIGHT_AT / (_HALF_WEIGHT_AT + frequencies) * is_text
    if vectors is None:
        vectors = _latent_vectors(reviews, weights, config.topic_size)

    style = _centred(vectors, frequencies.sqrt())
    language, style = _split_off_language(style, languages, config.language_size)
    style = torch.cat(
        [language, _components(style, frequencies.sqrt(), config.embedding_size - config.language_size)], 1
    )
    _, topic = _split_off_language(
        _centred(vectors, frequencies * weights) * weights[:, None], languages, config.language_size
    )
    topic = _components(_without_shared_ways(topic, reviews, products), frequencies.sqrt(), config.topic_size)
    style = _clipped(style * _STYLE_STD / style[is_text].std())
    topic = _clipped(topic / topic.norm(dim=1)[is_text].median().clamp(min=1e-6))
    language, style = style.split([config.language_size, config.embedding_size - config.language_size], dim=1)
    return PieceSums(language, style, topic, _traits([piece for piece, _ in pieces], rarities, topic.norm(dim=1)))


def _centred(vectors: Tensor, weights: Tensor) -> Tensor:
    return (vectors - weights @ vectors / weights.sum()) * (weights > 0)[:, None]


def _components(vectors: Tensor, weights: Tensor, count: int) -> Tensor:
    """The first principal components, and zeros if there are too few."""
    directions = torch.linalg.eigh((vectors.t() * weights) @ vectors).eigenvectors.flip(1)[:, :count]
    return pad(vectors @ directions, (0, count - directions.size(1)))


def _split_off_language(vectors: Tensor, languages: list[Ragged], size: int) -> tuple[Tensor, Tensor]:
    """The vectors' coordinates in the directions in which languages differ most, and the vectors without those."""
    if len(languages) < 2:
        return torch.zeros(len(vectors), size), vectors
    means = torch.stack([_directions(texts, vectors).mean(0) for texts in languages])
    weights = torch.tensor([len(texts.lengths) for texts in languages]).sqrt()[:, None]  # a few texts' mean is noisy
    directions = torch.linalg.svd(means * weights, full_matrices=False).Vh[:size]
    coordinates = vectors @ directions.t()
    return pad(coordinates, (0, size - len(directions))), vectors - coordinates @ directions


def _directions(texts: Ragged, vectors: Tensor) -> Tensor:
    ids, starts = torch.tensor(texts.ids.astype(np.int64)), torch.tensor(texts.starts)
    return normalize(embedding_bag(ids, vectors, starts, mode="sum"))


def _without_shared_ways(vectors: Tensor, reviews: Ragged, products: np.ndarray) -> Tensor:
    """Shrinks the directions in which one product's reviews differ: their mood and manner."""
    rows = np.flatnonzero(reviews.lengths >= _SHORTEST_WITH_A_TOPIC)
    rows = rows[np.bincount(products[rows])[products[rows]] >= _FEWEST_OF_A_PRODUCT]
    if not len(rows):
        return vectors
    topics = _directions(reviews.flat(rows), vectors)
    product = torch.tensor(np.unique(products[rows], return_inverse=True)[1])
    means = (
        torch.zeros(int(product.max()) + 1, topics.size(1)).index_add(0, product, topics) / product.bincount()[:, None]
    )
    variances, directions = torch.linalg.eigh((topics - means[product]).t().cov())
    return vectors @ (directions / (variances + variances.mean() + 1e-9).sqrt())


def _latent_vectors(reviews: Ragged, weights: Tensor, size: int) -> Tensor:
    """Latent semantic analysis."""
    rows, ids = np.arange(len(reviews.lengths)).repeat(reviews.lengths), reviews.ids.astype(np.int64)
    shape = len(reviews.lengths), len(weights)
    values = weights[ids].sqrt() / torch.tensor(reviews.lengths[rows]).sqrt()
    matrix = torch.sparse_coo_tensor(torch.tensor(np.stack([rows, ids])), values, shape, check_invariants=False)
    _, strengths, vectors = torch.svd_lowrank(matrix.coalesce(), min(size, *shape))
    return normalize(vectors * strengths.sqrt(), eps=1e-4)


def _clipped(values: Tensor) -> Tensor:
    bound = float(np.quantile(values.abs().numpy(), 1 - _CLIPPED_SHARE))
    return values.clamp(-bound, bound)


def _traits(pieces: list[str], rarities: Tensor, topic_weights: Tensor) -> Tensor:
    traits = torch.zeros(len(pieces), len(Trait))
    traits[:, Trait.TOKEN], traits[:, Trait.RARITY], traits[:, Trait.TOPIC_WEIGHT] = 1, rarities, topic_weights
    traits[:, Trait.LETTERS] = torch.tensor(list(map(len, pieces)))
    for pattern, worth in _LETTERS_WORTH.items():
        traits[:, Trait.LETTERS] += (worth - 1) * torch.tensor([len(re.findall(pattern, piece)) for piece in pieces])
    for trait, pattern in _PATTERNS.items():
        traits[:, trait] = torch.tensor([bool(re.search(pattern, piece)) for piece in pieces])
    traits[:FIRST_PIECE] = 0
    for piece, own in (
        (UNKNOWN, [Trait.SYMBOL]),
        (LINE_END, [Trait.LINE_END, Trait.HARD_STOP]),
        (KEY_END, [Trait.COLON]),
    ):
        traits[piece, [Trait.TOKEN, Trait.LETTERS, *own]] = 1
        traits[piece, Trait.RARITY] = rarities[FIRST_PIECE:].max() if piece == UNKNOWN else rarities[FIRST_PIECE:].min()
    return traits
