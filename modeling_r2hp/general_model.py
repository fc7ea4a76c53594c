"""R²HP for any site and language: it reads sentences over fixed multilingual vectors, and learns few weights.

What words mean for votes is mostly particular to one site, and what carries over is how much a review says. So
helpfulness is a linear function of how much is left once empty, repeated and copied sentences are discounted.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad, softplus

from .configuration import JUNK_KINDS, GeneralConfig
from .piece_table import PieceSums, PieceTable, Trait
from .segments import Fields
from .selecting import Reading, SelectingModel
from .sentences import Sentences
from .signals import PairWeights, PieceWeights, rating_signals, repeats_and_copies
from .token_ids import MOST_STARS, START

# isort: split
# Older transformers copy, from a folder, only the modules that this one names.
from .base import HelpfulnessModel  # noqa: F401
from .layers import Encoded  # noqa: F401
from .reinforce import entropy  # noqa: F401

_SHORTEST_LETTERS, _USUAL_LOG_LETTERS = 10, 5.5  # a length is the log of letters plus the first, less the second
_PARAGRAPH_LETTERS = 60  # a line end after fewer counts as part of a paragraph
_USUAL_RARITY, _USUAL_LETTERS = 9.0, 4.0  # of a token
_FEW_TOKENS = 3  # added to a count, so that the mean of a very short text stays near zero
_STYLE_SCALE = 3.0  # a mean of many vectors is short
_SUBSTANCE_SLOPE, _BENEFIT_OF_DOUBT = 3.0, 1.4
_JUNK_PENALTY, _JUNK_ABOVE = 0.5, 0.5
_WASTE_PENALTY, _USUAL_WASTE = 3.0, 0.25
_USUAL_OVERLAP, _FULL_OVERLAP = 0.35, 0.7
_DOUBT_PENALTY, _USUAL_DOUBT = 0.3, 0.25
_COUNTED = [Trait.FULL_STOP, Trait.COMMA, Trait.COLON, Trait.QUESTION, Trait.DIGIT, Trait.UNIT, Trait.BULLET]
_STRUCTURE_SIGNALS, _TEXT_SIGNALS, _MATCH_SIGNALS = len(_COUNTED) + 4, len(Trait) + 4, 5


class Review(NamedTuple):
    """All that is read before a field is chosen."""

    sentences: Sentences
    states: Tensor  # (N, state_size)
    substance: Tensor  # (N,): the logit that each sentence says something
    sums: PieceSums  # of the whole review
    summary: Tensor  # (B, size): its words and its mean state
    structure: Tensor  # (B, _STRUCTURE_SIGNALS)
    junk: Tensor  # (B, kinds): the log-odds of each kind of junk against an honest review
    logits: Tensor  # (B,): its helpfulness, before it is read against its product
    keys: Tensor  # (fields, E)
    values: Tensor  # (fields, topic_size)


class Judgement(NamedTuple):
    logits: Tensor  # (B, S)
    relevance: Tensor  # (B, S): the log-odds that the field is of the review's own product; 0 without metadata


class GeneralR2HPForSequenceClassification(SelectingModel):
    """Also gives `approval`, and what ranking needs to flag junk: `junk`, `incident`, `relevance` and more."""

    config_class = GeneralConfig
    config: GeneralConfig
    approval_calibration: Tensor

    def __init__(self, config: GeneralConfig) -> None:
        super().__init__(config)
        style = config.embedding_size - config.language_size
        words = style + config.topic_size
        summary = words + _TEXT_SIGNALS + config.state_size
        self.sentence_encoder = _hidden_layer(words + _TEXT_SIGNALS, config.state_size, config.dropout)
        self.substance = _classifier(3 * config.state_size, config.head_size // 2, 1, 0.0)
        self.junk = _classifier(summary, config.head_size, len(JUNK_KINDS), config.dropout)
        self.incident = nn.Linear(summary, 1)
        self.selector = _classifier(style + _MATCH_SIGNALS, config.head_size // 4, 1, 0.0)
        self.relevance = nn.Linear(_MATCH_SIGNALS, 1)
        self.structure_weights = nn.Parameter(torch.zeros(_STRUCTURE_SIGNALS))
        self.content_weights = nn.Parameter(torch.zeros(words))
        self.site_pieces, self.site_pairs = PieceWeights(config.vocab_size), PairWeights(config.pair_buckets)
        approval_signals = summary + _STRUCTURE_SIGNALS + MOST_STARS + 1
        self.approval = _classifier(approval_signals, config.head_size, 1, 0.0)
        self.approval_pairs = PairWeights(config.pair_buckets)
        self.register_buffer("approval_calibration", torch.tensor([1.0, 0.0]))
        self.post_init()

    def make_embeddings(self) -> PieceTable:
        return PieceTable(self.config)

    def classify(self, *batch: Tensor) -> dict[str, Tensor]:
        reading = self.read(*batch)
        policy = self.select(reading)
        slot = self.choose(reading, policy)
        logits, relevance = self.predict(reading, slot[:, None])
        return {
            "logits": logits[:, 0],
            "policy": policy,
            "slot": slot,
            "approval": self.approve(reading) * self.approval_calibration[0] + self.approval_calibration[1],
            "relevance": relevance[:, 0],
            "junk": reading.review.junk,
            "incident": self.incident(reading.review.summary)[:, 0].float(),
            "topic": reading.review.sums.topic,
            "language": reading.review.sums.language,
            "letters": reading.review.sums.traits[:, Trait.LETTERS],
        }

    def encode(self, ids: Tensor, fields: Fields, product_index: Tensor) -> Review:
        table, ids = self.embeddings, pad(ids[:, 1:], (1, 0), value=START)  # without the rating
        sentences = Sentences.split(ids, *repeats_and_copies(ids, fields, product_index, self.config.selector), table)
        own, whole = table.blocks(sentences.sums), table.blocks(sentences.total(sentences.sums))
        coherence = (_direction(own.topic) * _direction(embedding(sentences.review, whole.topic) - own.topic)).sum(1)
        overlaps = torch.stack([sentences.repeated, sentences.copied, coherence], dim=1)
        states = self.sentence_encoder(_describe(own, overlaps))

        letters = own.traits[:, Trait.LETTERS, None]
        means = sentences.total(torch.cat([overlaps, states], dim=1) * letters) / (
            whole.traits[:, Trait.LETTERS, None] + 1
        )
        summary = torch.cat([_describe(whole, means[:, : overlaps.size(1)]), means[:, overlaps.size(1) :]], dim=1)
        junk = self.junk(summary).float()

        passage = sentences.with_neighbours(states * letters) / (sentences.with_neighbours(letters) + 1)
        context = embedding(sentences.review, summary[:, -self.config.state_size :])
        substance = self.substance(torch.cat([states, passage, context], dim=1))[:, 0].float()
        kept = (_SUBSTANCE_SLOPE * (substance.detach() + _BENEFIT_OF_DOUBT)).sigmoid() * _own_share(
            sentences.repeated + sentences.copied
        )
        structure, waste = _structure(sentences, own.traits, kept, whole.traits)
        logits = (
            (structure * self.structure_weights).sum(1)
            + (summary[:, : self.content_weights.numel()] * self.content_weights).sum(1)
            + self.site_pieces(ids)
            + self.site_pairs(ids)
            - _JUNK_PENALTY * (junk.detach()[:, :-1].logsumexp(1) - _JUNK_ABOVE).relu()
            - _WASTE_PENALTY * (waste - _USUAL_WASTE).relu()
        )
        keys = table.blocks(self._add_up(fields, fields.key_spans, self.config.max_key_tokens))
        values = table.blocks(self._add_up(fields, fields.value_spans, self.config.max_value_tokens))
        return Review(
            sentences, states, substance, whole, summary, structure, junk, logits, _mean_style(keys), values.topic
        )

    def token_states(self, reading: Reading) -> Tensor:
        """Each token has its sentence's state."""
        sentences, opens = reading.review.sentences, torch.zeros_like(reading.ids)
        opens[sentences.review, sentences.place] = 1
        return reading.review.states[opens.flatten().cumsum(0).view_as(opens) - 1]

    def match_fields(self, reading: Reading) -> Tensor:
        """A key's name may be new, so the selector also sees how well each value matches the review."""
        numbers = reading.field_numbers
        signals = torch.cat([embedding(numbers, reading.review.keys), _matches(reading.review, numbers)], dim=-1)
        return self.selector(signals)[..., 0].float()

    def predict(self, reading: Reading, slots: Tensor) -> Judgement:
        numbers = reading.field_numbers.gather(1, slots) * int(self.config.selector != "none")
        relevance = self.relevance(_matches(reading.review, numbers))[..., 0].float() * (numbers > 0)
        # Only doubt counts, so that naming the product again and again earns nothing.
        doubt = ((-relevance.detach()).sigmoid() - _USUAL_DOUBT) * (numbers > 0)
        return Judgement(reading.review.logits[:, None] - _DOUBT_PENALTY * doubt, relevance)

    def approve(self, reading: Reading) -> Tensor:
        """The logit (B,) that voters would call each review helpful, uncalibrated. Only this reads the rating."""
        review = reading.review
        summary = nn.functional.dropout(review.summary, self.config.dropout, self.training)
        signals = torch.cat([summary, review.structure, rating_signals(reading.ids)], dim=1)
        return self.approval(signals.detach())[:, 0].float() + self.approval_pairs(reading.ids)

    def fingerprint(self, reading: Reading) -> Tensor:
        return reading.ids[:, 1:].sum(1)  # without the rating

    def _add_up(self, fields: Fields, spans: Tensor, max_tokens: int) -> Tensor:
        ids, mask = fields.read(spans, max_tokens)
        return self.embeddings.sums(ids.flatten().gather(0, mask.flatten().nonzero()[:, 0]), mask.sum(1))


def _describe(text: PieceSums, overlaps: Tensor) -> Tensor:
    """A sentence or a review as its mean style, its topic's direction, and `_TEXT_SIGNALS` more numbers."""
    tokens = text.traits[:, Trait.TOKEN, None]
    focus = text.topic.norm(dim=1, keepdim=True) / (text.traits[:, Trait.TOPIC_WEIGHT, None] + 1)
    shares = text.traits[:, Trait.TOPIC_WEIGHT :] / (tokens + _FEW_TOKENS)
    topic = _direction(text.topic) * text.topic.size(1) ** 0.5 / 2
    length = _log_length(text.traits[:, Trait.LETTERS, None])
    return torch.cat(
        [_mean_style(text), topic, length / 2, _wording(text.traits), 4 * shares, 4 * focus, 2 * overlaps], 1
    )


def _structure(sentences: Sentences, traits: Tensor, kept: Tensor, whole: Tensor) -> tuple[Tensor, Tensor]:
    """How much a review says and how it is laid out, counting each sentence by the share of it that is `kept`."""
    letters = traits[:, Trait.LETTERS]
    paragraphs = traits[:, Trait.LINE_END] * (letters / _PARAGRAPH_LETTERS).clamp(max=1)
    title = letters * traits[:, Trait.TITLE_END].clamp(max=1)
    counts = torch.stack([letters, paragraphs, title, *(traits[:, trait] for trait in _COUNTED)], dim=1)
    totals = sentences.total(counts * kept[:, None])
    length = _log_length(totals[:, :1])
    waste = 1 - (totals[:, :1] + _SHORTEST_LETTERS) / (whole[:, Trait.LETTERS, None] + _SHORTEST_LETTERS)
    return torch.cat([length, softplus(length), totals[:, 1:].log1p()], dim=1), waste[:, 0]


def _own_share(overlap: Tensor) -> Tensor:
    """How much of a sentence counts. A few words that it shares, such as the product's name, cost nothing."""
    return ((_FULL_OVERLAP - overlap) / (_FULL_OVERLAP - _USUAL_OVERLAP)).clamp(0, 1)


def _matches(review: Review, numbers: Tensor) -> Tensor:
    """How each of the given fields (B, K) matches its review. A cosine means more when both texts say more."""
    values = embedding(numbers, review.values)
    cosine = (_direction(values) * _direction(review.sums.topic)[:, None]).sum(-1)
    value_size = values.norm(dim=-1).log1p()
    review_size = review.sums.topic.norm(dim=-1, keepdim=True).log1p().expand_as(cosine)
    return torch.stack([4 * cosine, 2 * cosine * value_size, 2 * cosine * review_size, value_size, review_size], dim=-1)


def _wording(traits: Tensor) -> Tensor:
    """How much rarer and longer a text's tokens are than usual."""
    tokens = traits[:, Trait.TOKEN]
    excess = [traits[:, Trait.RARITY] - _USUAL_RARITY * tokens, traits[:, Trait.LETTERS] - _USUAL_LETTERS * tokens]
    return torch.stack(excess, dim=1) / (tokens[:, None] + _FEW_TOKENS)


def _mean_style(text: PieceSums) -> Tensor:
    return _STYLE_SCALE * text.style / (text.traits[:, Trait.TOKEN, None] + _FEW_TOKENS)


def _log_length(letters: Tensor) -> Tensor:
    return (letters + _SHORTEST_LETTERS).log() - _USUAL_LOG_LETTERS


def _direction(vectors: Tensor) -> Tensor:
    """Of length 1, but for a vector that is hardly longer than one telling piece's."""
    return vectors / (vectors.square().sum(-1, keepdim=True) + 1).sqrt()


def _hidden_layer(inputs: int, size: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, size), nn.ReLU())


def _classifier(inputs: int, size: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(*_hidden_layer(inputs, size, dropout), nn.Linear(size, outputs))
