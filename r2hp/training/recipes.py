"""Each architecture's recipes. docs/training.md gives the reason for each setting."""

from dataclasses import dataclass, field, replace
from typing import Any

from dataset_scripts import InputError

from ..checkpoints.formats import GENERAL_MODEL_TYPE, architecture_of
from ..common.choices import Ablation, Architecture, RecipeName, Task
from .overrides import overridden
from .settings import TrainSettings


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's recipe."""

    architecture: str = Architecture.R2HP
    name: str = RecipeName.PAPER
    model: dict[str, Any] = field(default_factory=dict)  # fields of the architecture's config
    epochs: int = 10
    patience: int = 300  # steps without a better epoch
    stops_early: bool = True  # otherwise the last epoch is kept
    batch_size: int = 64
    learning_rate: float = 1e-3
    embedding_learning_rate: float = 5e-4
    sampled_fields: int = 2
    entropy_bonus: float = 0.01

    hidden_share: float = 0.0  # of ratings and of titles; twice as much of metadata
    averaged_epochs: float = 0.0  # how far back the moving average of the weights reaches
    models_votes: bool = False
    gaming_penalty: float = 0.0
    fine_tunes: bool = False

    @property
    def is_general(self) -> bool:
        return self.name == RecipeName.GENERAL

    @property
    def model_type(self) -> str:
        return GENERAL_MODEL_TYPE if self.is_general else self.architecture


BEST = Recipe(
    name=RecipeName.BEST,
    model={
        "encoder": "convolution",
        "state_size": 64,
        "reads_rating": True,
        "reads_structure": True,
        "pair_buckets": 2**18,
        "max_value_tokens": 16,
    },
    learning_rate=2e-3,
    embedding_learning_rate=1e-3,
    hidden_share=0.1,
    averaged_epochs=0.5,
    models_votes=True,
    gaming_penalty=0.3,
)
GENERAL = Recipe(
    name=RecipeName.GENERAL,
    epochs=4,
    stops_early=False,  # validation sees only the votes, which are learnt long before the junk is
    batch_size=256,
    learning_rate=3e-3,
    hidden_share=0.1,
    averaged_epochs=1.0,
)
# The default of each architecture comes first.
RECIPES = [BEST, Recipe(), GENERAL, Recipe(Architecture.MTNL), Recipe(Architecture.EGCNN)]
_ABLATIONS: dict[str, dict[str, Any]] = {
    Ablation.NO_CHARACTERS: {"reads_characters": False},
    Ablation.NO_WORDS: {"reads_words": False},
    Ablation.MEAN_POOLING: {"pooling": "mean"},
    Ablation.MAX_POOLING: {"pooling": "max"},
    Ablation.SINGLE_TASK: {"predicts_rating": False},
    Ablation.STARS_AS_INPUT: {"predicts_rating": False, "reads_rating": True},
}
_CLASHES = [{Ablation.NO_CHARACTERS, Ablation.NO_WORDS}, {Ablation.MEAN_POOLING, Ablation.MAX_POOLING}]


def choose_recipe(settings: TrainSettings, initial: dict[str, Any] | None) -> Recipe:
    """`initial` is the config of the checkpoint that `--init` names."""
    architecture, name = settings.architecture or Architecture.R2HP, settings.recipe
    if initial:
        architecture, name = architecture_of(initial), initial["recipe"]
        for option, trained_with in (("architecture", architecture), ("recipe", name)):
            if (asked := getattr(settings, option)) not in (None, trained_with):
                raise InputError(
                    f"--init {settings.init} was not trained with --{option} {asked}, but with {trained_with}."
                )
    recipe = next((each for each in RECIPES if each.architecture == architecture and name in (None, each.name)), None)
    if recipe is None:
        raise InputError(f"--architecture {architecture} has only --recipe paper.")
    if recipe.is_general and settings.task == Task.REGRESSION:
        raise InputError("--task regression is for --recipe best or paper, without --init bundled.")
    if settings.selector and architecture != Architecture.R2HP:
        raise InputError(f"--selector is for --architecture r2hp; {architecture} reads no metadata.")
    if settings.ablation and architecture != Architecture.MTNL:
        raise InputError("--ablation is for --architecture mtnl.")
    if clash := next((pair for pair in _CLASHES if pair <= set(settings.ablation)), None):
        raise InputError(f"--ablation cannot be both {' and '.join(sorted(clash))}.")
    changes = {key: value for ablation in settings.ablation for key, value in _ABLATIONS[ablation].items()}
    recipe = replace(
        recipe,
        model=({} if initial else recipe.model)
        | changes
        | ({"selector": str(settings.selector)} if settings.selector else {}),
        fine_tunes=bool(initial),
        stops_early=recipe.stops_early or bool(initial),  # fine-tuning learns only votes, which validation sees
        epochs=settings.epochs or recipe.epochs,
        batch_size=settings.batch_size or recipe.batch_size,
    )
    return overridden(recipe, settings)
