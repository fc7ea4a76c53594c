"""What a user chooses about a comparison."""

from dataclasses import dataclass, field
from pathlib import Path

from dataset_scripts.options import Label

from ..common.choices import ProtocolName, SplitBy, Task


@dataclass(frozen=True)
class CompareSettings:
    """Each field is the `r2hp compare` option of the same name. Nothing chosen means the protocol's own choice."""

    output: Path
    protocol: ProtocolName = ProtocolName.R2HP
    systems: list[str] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    domains: list[str] = field(default_factory=list)
    seeds: int = 3
    label: Label | None = None
    split_by: SplitBy = SplitBy.PRODUCT
    max_reviews: int | None = None
    epochs: int | None = None
    embeddings: str | None = None
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    galc: Path | None = None
    inquirer: Path | None = None
