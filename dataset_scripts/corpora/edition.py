"""What is known about a published corpus beyond what its column names say."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Edition:
    corpus: str
    title: str
    signature: frozenset[str]  # columns that together mark this edition, in lower case without separators
    columns: Mapping[str, str] = field(default_factory=dict)  # roles that its names alone would leave open
    sparse_columns: tuple[str, ...] = ()  # keys that thousands of lines in a row may lack
