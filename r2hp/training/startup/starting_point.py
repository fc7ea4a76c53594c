"""The model that a run starts from: a new one, or an earlier checkpoint."""

from dataclasses import dataclass
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import PreTrainedTokenizerFast

from dataset_scripts.options import Label
from modeling_r2hp import MODELS, EGCNNForSequenceClassification, MTNLForSequenceClassification, R2HPConfig

from ...checkpoints.checkpoint import Checkpoint
from ...checkpoints.locating import BUNDLED, BUNDLED_FOLDER, STARTING_EMBEDDINGS, read_config
from ...common.choices import Architecture, Task
from ...common.extras import require
from ...inputs.texts import Texts
from ..data.reading import TrainingData
from ..recipes import Recipe, choose_recipe
from ..settings import TrainSettings
from .embeddings import Source, copy_vectors, open_source
from .vocabulary import learn_tokenizer

_VOCABULARY_SAMPLE = 40_000  # more reviews barely change the pieces, and take minutes
_TOPIC_SAMPLE = 10_000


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
            "estimates": _estimates(self.settings.task, data.label),
            "corpora": self.corpora(data),
        }
        if self.initial:
            self.initial.model.config.update(
                provenance | ({"selector": str(self.settings.selector)} if self.settings.selector else {})
            )
            return self.initial

        if self.uses_bundled_embeddings:
            tokenizer = PreTrainedTokenizerFast.from_pretrained(BUNDLED_FOLDER)
        else:
            sample = Texts.of(data.texts_of_training_products(_VOCABULARY_SAMPLE))
            tokenizer = learn_tokenizer(sample.reviews + sample.products, R2HPConfig.vocab_size)
        pieces = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
        model_class = MODELS[self.recipe.architecture]
        model = model_class(model_class.config_class(**self.recipe.model, **provenance, vocab_size=len(tokenizer)))
        checkpoint = Checkpoint(model, tokenizer)
        if self.uses_bundled_embeddings:
            model.embeddings.load_state_dict(load_file(STARTING_EMBEDDINGS))
        elif self.vectors:
            copy_vectors(self.vectors, pieces, model.embeddings.weight)
        if isinstance(model, MTNLForSequenceClassification | EGCNNForSequenceClassification):
            model.words.learn_spellings(pieces)
        if isinstance(model, EGCNNForSequenceClassification):
            from .topics import word_topics

            reviews = checkpoint.words.reviews(Texts.of(data.texts_of_training_products(_TOPIC_SAMPLE)).reviews)
            model.topics.copy_(torch.from_numpy(word_topics(reviews, *model.topics.shape)))
        return checkpoint


def _estimates(task: str, label: Label) -> str:
    return "vote_share" if task == Task.REGRESSION else "chance_of_vote" if label is Label.COUNT else "chance_helpful"
