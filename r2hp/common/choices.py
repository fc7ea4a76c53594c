"""The named choices that options take. This file imports nothing slow, so that `--help` is quick."""

from enum import StrEnum

MADE_UP = "made-up"  # the corpus that training uses when it is given no data


class Architecture(StrEnum):
    R2HP = "r2hp"
    MTNL = "mtnl"
    EGCNN = "egcnn"


class RecipeName(StrEnum):
    BEST = "best"
    PAPER = "paper"
    GENERAL = "general"


class Ablation(StrEnum):
    NO_CHARACTERS = "no-characters"
    NO_WORDS = "no-words"
    MEAN_POOLING = "mean-pooling"
    MAX_POOLING = "max-pooling"
    SINGLE_TASK = "single-task"
    STARS_AS_INPUT = "stars-as-input"


class Task(StrEnum):
    IDENTIFICATION = "identification"
    REGRESSION = "regression"


class SelectorName(StrEnum):
    REINFORCE = "reinforce"
    RANDOM = "random"
    LONGEST = "longest"
    NONE = "none"


class Precision(StrEnum):
    AUTO = "auto"
    FP32 = "fp32"
    BF16 = "bf16"
    FP16 = "fp16"


class Order(StrEnum):
    FAIR = "fair"  # the score, updated with votes, keeping the mix of ratings
    VOTES = "votes"  # the score, updated with votes
    SCORE = "score"  # the score alone


class ProtocolName(StrEnum):
    R2HP = "r2hp"
    MTNL = "mtnl"


class SplitBy(StrEnum):
    PRODUCT = "product"
    REVIEW = "review"


class Split(StrEnum):
    TEST = "test"
    VALIDATION = "validation"
    TRAIN = "train"
    ALL = "all"
