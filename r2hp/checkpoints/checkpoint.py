"""A PyTorch model with its tokenizer, on disk and back."""

import shutil
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError
from transformers import PreTrainedTokenizerFast

from dataset_scripts.errors import InputError, first_line
from modeling_r2hp import MODELS, HelpfulnessModel

from ..inputs.tokens import WordTokenizer
from .formats import FORMAT_VERSION
from .learnt import LearntProducts
from .locating import CONFIG, WEIGHTS, damaged, locate, read_config


@dataclass
class Checkpoint:
    model: HelpfulnessModel
    tokenizer: PreTrainedTokenizerFast
    learnt: LearntProducts = field(default_factory=LearntProducts)

    @classmethod
    def load(cls, name: str | PathLike[str]) -> "Checkpoint":
        """Load with the installed classes. Code in the checkpoint's folder is never run."""
        folder = locate(name)
        settings = read_config(folder)
        model_class = MODELS[settings["model_type"]]
        try:
            config = model_class.config_class.from_dict(settings)
            loaded: Any = model_class.from_pretrained(
                folder, config=config, output_loading_info=True, dtype=torch.float32
            )
            tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
        except (OSError, ValueError, RuntimeError, SafetensorError, StrictDataclassError) as error:
            raise damaged(folder, first_line(error)) from error
        model, loading = loaded
        if loading["missing_keys"]:
            raise damaged(folder, f"it has no {min(loading['missing_keys'])}.")
        return cls(model, tokenizer, LearntProducts.load(folder))

    def save(self, folder: Path) -> None:
        self.model.config.format_version = FORMAT_VERSION
        try:
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
            self.learnt.save(folder)
            shutil.copymode(folder / CONFIG, folder / WEIGHTS)  # safetensors ignores the umask
        except Exception as error:  # for a full disk, `tokenizers` raises nothing narrower
            raise InputError(f"{folder}: the model could not be written: {first_line(error)}") from error

    @cached_property
    def words(self) -> WordTokenizer:
        return WordTokenizer(self.tokenizer.backend_tokenizer, self.model.config.max_review_tokens)
