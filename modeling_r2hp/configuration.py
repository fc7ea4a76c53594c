"""Everything needed to rebuild each model."""

from dataclasses import field, is_dataclass
from typing import ClassVar, Literal, TypeVar

from transformers import PretrainedConfig  # the spelling that transformers 4 also knows

from .token_ids import PAD

JUNK_KINDS = ("advert", "gibberish", "filler", "abuse", "off_subject")  # in the order of the general model's `junk`
_Config = TypeVar("_Config", bound=type)


def strict(config_class: _Config) -> _Config:
    """Check each field's type. Before transformers 5.4 a config is no dataclass, and takes a saved one on trust."""
    if is_dataclass(PretrainedConfig):
        from huggingface_hub import dataclasses

        dataclasses.strict(config_class)  # in place
    return config_class


@strict
class HelpfulnessConfig(PretrainedConfig):
    """What every architecture records."""

    model_class: ClassVar[str]  # module and class

    vocab_size: int = 16_000
    embedding_size: int = 64
    dropout: float = 0.2
    reads_rating: bool = False
    max_review_tokens: int = 512

    estimates: Literal["chance_helpful", "vote_share", "chance_of_vote", "chance_ahead"] = "chance_helpful"
    label: str = "share"
    corpora: list[str] = field(default_factory=list)  # all that the weights learnt from
    vectors: str | None = None  # the source of its pretrained word vectors
    recipe: str | None = None  # that trained it
    format_version: int | None = None  # r2hp sets it when it saves the model
    pad_token_id: int = PAD

    def __post_init__(self, **kwargs: object) -> None:
        self.id2label = self.id2label or {0: "helpful"}
        self.label2id = self.label2id or {"helpful": 0}
        super().__post_init__(**kwargs)
        # Saving records only the model's last registered Auto class.
        self.auto_map = {
            "AutoConfig": f"configuration.{type(self).__name__}",
            "AutoModel": self.model_class,
            "AutoModelForSequenceClassification": self.model_class,
        }


@strict
class SelectingConfig(HelpfulnessConfig):
    """What the models that read a product's metadata share."""

    selector: Literal["reinforce", "random", "longest", "none"] = "reinforce"
    head_size: int = 64
    max_key_tokens: int = 16
    max_fields: int = 1024


@strict
class R2HPConfig(SelectingConfig):
    """The defaults are the paper's model."""

    model_type = "r2hp"
    model_class = "r2hp_model.R2HPForSequenceClassification"

    encoder: Literal["lstm", "convolution"] = "lstm"
    state_size: int = 128  # an LSTM has half in each direction
    reads_structure: bool = False
    pair_buckets: int = 0  # weights of the linear term over hashed token pairs; 0 leaves it out
    max_value_tokens: int = 32


@strict
class GeneralConfig(SelectingConfig):
    """`label` is that of its approval, and "count" if it never saw a down-vote."""

    model_type = "r2hp-general"
    model_class = "general_model.GeneralR2HPForSequenceClassification"

    vocab_size: int = 65_000
    reads_rating: bool = True  # for its approval alone
    language_size: int = 16  # the first of the `embedding_size` numbers, which only ranking reads
    topic_size: int = 128
    state_size: int = 64
    pair_buckets: int = 2**17
    max_value_tokens: int = 96


@strict
class WordConfig(HelpfulnessConfig):
    """What the models that read whole words, and their characters, share."""

    reads_words: bool = True
    reads_characters: bool = True
    character_size: int = 32
    character_filters: int = 16  # for each window
    character_windows: list[int] = field(default_factory=lambda: [1, 2, 3, 4])
    max_word_characters: int = 20


@strict
class MTNLConfig(WordConfig):
    """The defaults are the paper's model; the rest are its ablations."""

    model_type = "mtnl"
    model_class = "mtnl_model.MTNLForSequenceClassification"

    filters: int = 32  # for each window
    windows: list[int] = field(default_factory=lambda: [1, 2, 3, 4])
    pooling: Literal["attention", "mean", "max"] = "attention"
    predicts_rating: bool = True

    def validate_rating(self) -> None:
        if self.predicts_rating and self.reads_rating:
            raise ValueError("A model that predicts the rating may not read it.")


@strict
class EGCNNConfig(WordConfig):
    model_type = "egcnn"
    model_class = "egcnn_model.EGCNNForSequenceClassification"

    topics: int = 32
    filters: int = 64  # for each window
    windows: list[int] = field(default_factory=lambda: [2, 3, 4, 5])
