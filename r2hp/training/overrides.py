"""The values of a recipe, or of its model's config, that a researcher sets by name."""

import json
import math
import tomllib
from dataclasses import fields, replace
from numbers import Real
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from huggingface_hub.errors import StrictDataclassError
from transformers import PretrainedConfig

from dataset_scripts import InputError
from modeling_r2hp import MODELS

from ..checkpoints.locating import BUNDLED
from ..common.choices import Architecture
from .settings import TrainSettings

_Recipe = TypeVar("_Recipe", bound=Any)
# The run itself decides these.
_RECORDS = set("architecture name model fine_tunes estimates label corpora vectors recipe format_version".split())
_RECORDS |= {"pad_token_id", *(each.name for each in fields(PretrainedConfig))}
_UNUSED_BY_GENERAL = {"embedding_learning_rate", "models_votes", "gaming_penalty"}
_UNUSED_BY_WORD_MODELS = {"sampled_fields", "entropy_bonus", "models_votes", "gaming_penalty"}
_CHANGE_NO_TENSOR = {"dropout", "selector", "max_review_tokens", "max_key_tokens", "max_value_tokens", "max_fields"}
_SHAPE_THE_PIECE_TABLE = {"vocab_size", "embedding_size", "language_size", "topic_size"}
# Any other whole number is at least 1, and any other fraction at least 0.
_RANGES = {
    "dropout": (0, 0.99),
    "hidden_share": (0, 0.5),
    "sampled_fields": (2, math.inf),  # each is the others' baseline
    "vocab_size": (1_000, 65_535),  # ids are kept in 16 bits
}
_R2HP_RANGES = {"pair_buckets": (0, math.inf)}
_WORD_MODEL_RANGES = {"vocab_size": (1_000, 55_000)}  # four pieces make one 64-bit number
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", list[int]: "a list, such as [2, 3]"}


def overridden(recipe: _Recipe, settings: TrainSettings) -> _Recipe:
    """`--set` wins over `--config`, and an option of the same name, such as `--epochs`, over both."""
    values = _by_name(_read(Path(settings.config)) if settings.config else {}) | _by_name(settings.overrides)
    values = {name: value for name, value in values.items() if name not in _given_as_options(settings)}
    config_class, reads_words = MODELS[recipe.model_type].config_class, recipe.architecture != Architecture.R2HP
    ranges = _RANGES | (_WORD_MODEL_RANGES if reads_words else {} if recipe.is_general else _R2HP_RANGES)
    unused = _UNUSED_BY_GENERAL if recipe.is_general else _UNUSED_BY_WORD_MODELS if reads_words else set()
    own, of_model = ({each.name: each.type for each in fields(holder)} for holder in (recipe, config_class))
    kinds = {name: kind for name, kind in (own | of_model).items() if name not in _RECORDS | unused}
    for name, value in values.items():
        if name not in kinds:
            raise InputError(f"{name}: no such setting in this recipe. It has: {', '.join(sorted(kinds))}.")
        if name in of_model:
            _check_start(name, recipe, settings)
        values[name] = _checked(name, value, kinds[name], ranges)
    model = recipe.model | {name: value for name, value in values.items() if name in of_model}
    if model != recipe.model and not recipe.fine_tunes:
        _check_together(config_class, model)
    return replace(recipe, model=model, **{name: value for name, value in values.items() if name in own})


def _given_as_options(settings: TrainSettings) -> list[str]:
    return [name for name in ("epochs", "batch_size", "selector") if getattr(settings, name)]


def _read(path: Path) -> dict[str, Any]:
    try:
        values = (json if path.suffix.lower() == ".json" else tomllib).loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"--config {path}: cannot be read as TOML or JSON: {error}") from error
    if not isinstance(values, dict):
        raise InputError(f'--config {path}: it must hold names with their values, as in {{"dropout": 0.1}}.')
    return values


def _by_name(values: dict[str, Any]) -> dict[str, Any]:
    return {name.lower().replace("-", "_"): value for name, value in values.items()}


def _check_start(name: str, recipe: Any, settings: TrainSettings) -> None:
    if recipe.fine_tunes and name not in _CHANGE_NO_TENSOR:
        raise InputError(
            f"{name} is fixed by --init. Of the model, only {', '.join(sorted(_CHANGE_NO_TENSOR))} are not."
        )
    if recipe.is_general and name in _SHAPE_THE_PIECE_TABLE and settings.embeddings in (None, BUNDLED):
        raise InputError(f"{name} is fixed by the bundled word vectors. Choose others with --embeddings.")


def _checked(name: str, value: Any, kind: Any, ranges: dict[str, Any]) -> Any:
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise InputError(f"{name}={value}: choose one of {', '.join(get_args(kind))}.")
        return str(value)
    if kind == list[int] and isinstance(value, list | tuple) and value:
        return [_checked(name, each, int, ranges) for each in value]
    if type(value) is bool or kind is bool:
        fits = type(value) is kind
    else:
        fits = kind in (int, float) and isinstance(value, Real) and math.isfinite(value) and kind(value) == value
    if not fits:
        raise InputError(f"{name}={value}: it must be {_KINDS[kind]}.")
    least, most = ranges.get(name, (int(kind is int), math.inf))
    if not least <= value <= most:
        raise InputError(f"{name}={value}: it must be at least {least}{f' and at most {most}' * (most < math.inf)}.")
    return kind(value)


def _check_together(config_class: Any, model: dict[str, Any]) -> None:
    try:
        config = config_class(**model)
    except StrictDataclassError as error:
        raise InputError(str(error.__cause__ or error)) from error
    if getattr(config, "encoder", None) == "lstm" and config.state_size % 2:
        raise InputError("state_size must be even, since an LSTM has half in each direction.")
    if getattr(config, "language_size", 0) >= config.embedding_size:
        raise InputError("language_size must be less than embedding_size, of which it is a part.")
    if not (getattr(config, "reads_words", True) or config.reads_characters):
        raise InputError("reads_words and reads_characters cannot both be false.")
