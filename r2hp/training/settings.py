"""What a user chooses about a run."""

from dataclasses import dataclass, field
from enum import StrEnum
from os import PathLike
from typing import Any

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.options import Label

from ..common.choices import Ablation, Architecture, Precision, RecipeName, SelectorName, Task

_CHOICES: dict[str, type[StrEnum]] = {
    "architecture": Architecture,
    "recipe": RecipeName,
    "task": Task,
    "selector": SelectorName,
    "label": Label,
    "precision": Precision,
}


@dataclass
class TrainSettings:
    """Each field is the `r2hp train` option of the same name. None leaves the choice to `init`, or to the recipe."""

    output: str | PathLike[str]
    data: Any = None  # as for `dataset_scripts.read_reviews`; None for the made-up examples
    products: Any = None
    read_options: ReadOptions = field(default_factory=ReadOptions)
    architecture: str | None = None
    recipe: str | None = None
    task: str = Task.IDENTIFICATION
    selector: str | None = None
    ablation: list[str] = field(default_factory=list)
    label: str | None = None
    embeddings: str | None = None
    init: str | PathLike[str] | None = None
    epochs: int | None = None
    batch_size: int | None = None
    overrides: dict[str, Any] = field(default_factory=dict)  # --set
    config: str | PathLike[str] | None = None
    seed: int = 0
    device: str | None = None
    precision: str = Precision.AUTO
    report_to: list[str] = field(default_factory=list)
    overwrite: bool = False
    resume: bool = False
    push_to_hub: str | None = None
    public: bool = False

    def __post_init__(self) -> None:
        chosen = [(name, getattr(self, name), choice) for name, choice in _CHOICES.items()]
        chosen += [("ablation", value, Ablation) for value in self.ablation]
        for name, value, choice in chosen:
            if value not in (None, *choice):
                raise InputError(f"--{name} {value}: choose one of {', '.join(choice)}.")
        for name, number in (("epochs", self.epochs), ("batch-size", self.batch_size)):
            if number is not None and number < 1:
                raise InputError(f"--{name} {number}: it must be at least 1.")
        if self.init and (self.embeddings or self.ablation):
            raise InputError("--init brings a whole model, so it cannot be combined with --embeddings or --ablation.")
        if self.data is None and self.products is not None:
            raise InputError("--products needs --data, the reviews of those products.")
        if self.public and not self.push_to_hub:
            raise InputError("--public needs --push-to-hub REPO.")
