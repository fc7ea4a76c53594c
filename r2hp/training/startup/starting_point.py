"""The model that a run starts from: a new one, or an earlier checkpoint."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dataset_scripts.labels import corpus_numbers
from dataset_scripts.options import Label
from modeling_r2hp import (
    MODELS,
    EGCNNForSequenceClassification,
    GeneralConfig,
    GeneralR2HPForSequenceClassification,
    MTNLForSequenceClassification,
    R2HPConfig,
)
from modeling_r2hp.token_ids import FIRST_PIECE

from ...checkpoints.checkpoint import Checkpoint
from ...checkpoints.locating import BUNDLED, BUNDLED_FOLDER, read_config
from ...common.choices import Architecture, Task
from ...common.extras import require
from ...inputs.texts import Texts
from ...ranking.groups import places_within, product_numbers
from ..data.reading import TrainingData
from ..made_up.junk import Junk, honest_passages
from ..recipes import Recipe, choose_recipe
from ..settings import TrainSettings
from .embeddings import HubEncoder, Source, copy_vectors, open_source, piece_vectors
from .piece_table import make_piece_table
from .vocabulary import Pieces, fold_pieces, learn_pieces, likeliest_pieces, make_tokenizer, missing_words, pieces_of

_VOCABULARY_SAMPLE = 40_000  # more reviews barely change the pieces, and take minutes
_WORD_SAMPLE, _ADDED_WORDS = 400_000, 19_000
_WORDS_FROM_A_CORPUS = 50_000  # reviews; or one site's jargon would fill the list
_PASSAGE_WEIGHT = 12  # the made-up reviews are of more kinds of product than any corpus has
_TOPIC_SAMPLE = 10_000
# How much of a borrowed vocabulary is chosen for text unlike the training data's.
_FOR_OTHER_LANGUAGES, _FOR_OTHER_WORDS = 0.5, 0.02


@dataclass
class StartingPoint:
    """Opened before the data is read, so that a wrong name stops a run early."""

    settings: TrainSettings
    recipe: Recipe
    initial: Checkpoint | None = None  # gives every weight
    vectors: Source | None = None

    @classmethod
    def open(cls, settings: TrainSettings) -> "StartingPoint":
        initial = Checkpoint.load(settings.init) if settings.init else None
        recipe = choose_recipe(settings, initial.model.config.to_dict() if initial else None)
        if recipe.architecture == Architecture.EGCNN and not initial:
            require("compare", "sklearn")
        own_vectors = settings.embeddings not in (None, BUNDLED, "none")
        return cls(settings, recipe, initial, open_source(str(settings.embeddings)) if own_vectors else None)

    @property
    def uses_bundled_embeddings(self) -> bool:
        return not self.initial and self.settings.embeddings in (None, BUNDLED)

    def corpora(self, data: TrainingData) -> list[str]:
        """All that the model will have learnt from."""
        if self.initial:
            return sorted(data.corpora.union(self.initial.model.config.corpora))
        return sorted(
            data.corpora.union(read_config(BUNDLED_FOLDER)["corpora"] if self.uses_bundled_embeddings else ())
        )

    def build(self, data: TrainingData) -> Checkpoint:
        provenance: dict[str, Any] = {
            "recipe": str(self.recipe.name),
            "label": str(data.label),
            "estimates": self._estimates(data.label),
            "corpora": self.corpora(data),
        }
        if not self.initial:
            return self._new(data, self.recipe.model | provenance | {"vectors": self._vectors_name()})
        if self.recipe.is_general and data.label is Label.COUNT:
            del provenance["label"]  # it keeps the approval that it came with
        model = self.initial.model
        model.config.update(provenance | self.recipe.model)
        if "dropout" in self.recipe.model:  # layers take it as they are built
            self.initial.model = type(model)(model.config).eval()
            self.initial.model.load_state_dict(model.state_dict())
        return self.initial

    def _new(self, data: TrainingData, config: dict[str, Any]) -> Checkpoint:
        model_class, most_pieces = MODELS[self.recipe.model_type], config.pop("vocab_size", None)
        if self.recipe.is_general and self.uses_bundled_embeddings:
            bundled = Checkpoint.load(BUNDLED)
            model = model_class(model_class.config_class(**config, vocab_size=len(bundled.tokenizer)))
            model.embeddings.load_state_dict(bundled.model.embeddings.state_dict())
            return Checkpoint(model, bundled.tokenizer)

        sample = data.texts_of_training_products(_VOCABULARY_SAMPLE)
        texts = Texts.of(sample)
        pieces, vectors = self._vocabulary(texts.reviews + texts.products, data, most_pieces)
        model = model_class(model_class.config_class(**config, vocab_size=len(pieces)))
        checkpoint = Checkpoint(model, make_tokenizer(pieces, self.recipe.is_general or self.uses_bundled_embeddings))
        if isinstance(model, GeneralR2HPForSequenceClassification):
            reviews = checkpoint.words.reviews(texts.reviews).flat(np.arange(len(sample)))
            products, languages = product_numbers(sample), Junk(checkpoint.words).by_language()
            model.embeddings.fill(make_piece_table(pieces, vectors, reviews, products, languages, model.config))
        elif vectors is not None:
            copy_vectors(vectors, model.embeddings.weight)
        if isinstance(model, MTNLForSequenceClassification | EGCNNForSequenceClassification):
            model.words.learn_spellings([piece for piece, _ in pieces])
        if isinstance(model, EGCNNForSequenceClassification):
            from .topics import word_topics

            reviews = checkpoint.words.reviews(Texts.of(data.texts_of_training_products(_TOPIC_SAMPLE)).reviews)
            model.topics.copy_(torch.from_numpy(word_topics(reviews, *model.topics.shape)))
        return checkpoint

    def _vocabulary(self, texts: list[str], data: TrainingData, size: int | None) -> tuple[Pieces, torch.Tensor | None]:
        """The pieces, with a pretrained vector for each if there is a source of them."""
        if self.uses_bundled_embeddings:  # embeddings that are trained cost time, so only those that the data needs
            bundled = Checkpoint.load(BUNDLED)
            pieces = pieces_of(bundled.tokenizer) or []
            kept = likeliest_pieces(pieces, texts, size or R2HPConfig.vocab_size, _FOR_OTHER_WORDS)
            return [pieces[place] for place in kept], bundled.model.embeddings(torch.from_numpy(kept))
        if (
            self.recipe.is_general
            and isinstance(self.vectors, HubEncoder)
            and (own := pieces_of(self.vectors.tokenizer))
        ):
            return _borrow_vocabulary(self.vectors, own, texts, data, size or GeneralConfig.vocab_size)
        pieces = learn_pieces(texts, size or R2HPConfig.vocab_size, fold_case=self.recipe.is_general)
        return pieces, piece_vectors(self.vectors, [piece for piece, _ in pieces]) if self.vectors else None

    def _vectors_name(self) -> str | None:
        """Never a local path, since the config is published."""
        if self.uses_bundled_embeddings:
            return read_config(BUNDLED_FOLDER)["vectors"]
        name = str(self.settings.embeddings)
        return None if not self.vectors else Path(name).name if Path(name).exists() else name

    def _estimates(self, label: Label) -> str:
        if self.recipe.is_general:
            return "chance_ahead"
        if self.settings.task == Task.REGRESSION:
            return "vote_share"
        return "chance_of_vote" if label is Label.COUNT else "chance_helpful"


def _borrow_vocabulary(
    encoder: HubEncoder, own: Pieces, texts: list[str], data: TrainingData, size: int
) -> tuple[Pieces, torch.Tensor]:
    """A multilingual encoder's likeliest pieces, which cover languages that the data lacks, and common words."""
    pieces, ids = fold_pieces(own)
    added_words = _ADDED_WORDS * size // GeneralConfig.vocab_size
    kept = likeliest_pieces(pieces, texts, size - added_words, _FOR_OTHER_LANGUAGES)
    pieces = [pieces[place] for place in kept]
    sample = data.texts_of_training_products(_WORD_SAMPLE)
    reviews = (
        sample["text"]
        .filter(
            places_within(corpus_numbers(sample), np.random.default_rng(0).random(len(sample))) < _WORDS_FROM_A_CORPUS
        )
        .to_pylist()
    )
    words = missing_words(pieces, reviews + honest_passages() * _PASSAGE_WEIGHT, added_words)
    word_vectors = piece_vectors(encoder, [piece for piece, _ in pieces[:FIRST_PIECE] + words])[FIRST_PIECE:]
    return pieces + words, torch.cat([encoder.own_piece_vectors([ids[place] for place in kept]), word_vectors])
