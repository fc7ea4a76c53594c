"""Every system that can be compared, and which of them each protocol runs."""

from dataclasses import dataclass, field
from typing import Any, Literal

from dataset_scripts import InputError

from ..common.choices import Ablation, ProtocolName
from .settings import CompareSettings


@dataclass(frozen=True)
class System:
    name: str  # as --system takes it
    title: str
    kind: Literal["svm", "forest", "network", "stack", "transformer"]
    families: tuple[str, ...] = ()  # of features
    training: dict[str, Any] = field(default_factory=dict)  # fields of TrainSettings


def _fusions(name: str, title: str, *families: str) -> list[System]:
    return [
        System(f"{name}-svm", f"{title} (SVM)", "svm", families),
        System(f"{name}-forest", f"{title} (random forest)", "forest", families),
    ]


def _network(name: str, title: str, **training: Any) -> System:
    return System(name, title, "network", training=training)


def _ablations(name: str, *base: Ablation) -> list[System]:
    titles = {
        Ablation.NO_CHARACTERS: "no characters",
        Ablation.NO_WORDS: "no words",
        Ablation.MEAN_POOLING: "mean pooling for attention",
        Ablation.MAX_POOLING: "max pooling for attention",
    }
    return [
        *(
            _network(f"{name}-{ablation}", f"{name.upper()}, {title}", architecture="mtnl", ablation=[*base, ablation])
            for ablation, title in titles.items()
        ),
        _network(name, name.upper(), architecture="mtnl", ablation=list(base)),
    ]


_ALL = [
    System("str", "STR", "svm", ("STR", "stars")),
    System("str-no-stars", "STR without stars", "svm", ("STR",)),
    *(System(family.lower(), family, "svm", (family,)) for family in ("LEX", "UGR", "BGR", "SYN", "GALC", "INQUIRER")),
    *_fusions("fusion", "Fusion", "STR", "stars", "LEX", "GALC", "INQUIRER"),
    *_fusions("fusion-sem", "Fusion, semantic", "GALC", "INQUIRER"),
    *_fusions("fusion-all", "Fusion, all", "STR", "stars", "UGR", "BGR", "SYN", "GALC", "INQUIRER"),
    _network("egcnn", "EG-CNN", architecture="egcnn"),
    *_ablations("stnl", Ablation.SINGLE_TASK),
    _network("stnl-stars", "STNL with stars", architecture="mtnl", ablation=[Ablation.STARS_AS_INPUT]),
    *_ablations("mtnl"),
    _network("r2hp-none", "R²HP, no metadata", recipe="paper", selector="none"),
    _network("r2hp-random", "R²HP, random selector", recipe="paper", selector="random"),
    _network("r2hp-longest", "R²HP, longest selector", recipe="paper", selector="longest"),
    _network("r2hp", "R²HP", recipe="paper"),
    System("stack", "TF-IDF stack", "stack"),
    System("transformer", "Fine-tuned transformer", "transformer"),
    _network("r2hp-best", "R²HP, best recipe", recipe="best"),
]
SYSTEMS = {system.name: system for system in _ALL}
_PAPERS = {
    ProtocolName.R2HP: [
        *"str lex galc inquirer fusion-svm fusion-forest egcnn mtnl".split(),
        *"r2hp-random r2hp-longest r2hp".split(),
    ],
    ProtocolName.MTNL: [
        *"str ugr bgr syn galc inquirer".split(),
        *(name for name in SYSTEMS if name.startswith(("fusion-sem", "fusion-all", "stnl", "mtnl"))),
    ],
}


def choose_systems(settings: CompareSettings) -> list[System]:
    """`paper` stands for the protocol's own systems. The transformer takes hours, so it must be asked for."""
    groups = {"paper": _PAPERS[settings.protocol], "peers": ["stack", "transformer", "r2hp-best"], "all": list(SYSTEMS)}
    asked = [name.strip().lower() for names in settings.systems for name in names.split(",")]
    names = {member for name in asked or ["paper", "stack", "r2hp-best"] for member in groups.get(name, [name])}
    if unknown := names - SYSTEMS.keys():
        raise InputError(f"--system {min(unknown)}: choose among {', '.join([*groups, *SYSTEMS])}.")
    return [system for system in _ALL if system.name in names]
