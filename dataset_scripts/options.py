"""What a user can say about a file. This imports nothing slow, so that `--help` is quick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

HELPFUL_SHARE = 0.75
METADATA_ROLE, PRODUCT_KEY_ROLE = "metadata", "product_key"


class Label(StrEnum):
    SHARE = "share"
    COUNT = "count"
    YELP_SHARE = "yelp-share"
    MAJORITY = "majority"

    @property
    def rule(self) -> str:
        return {
            Label.SHARE: f"helpful / all votes >= {HELPFUL_SHARE}, among reviews with a vote",
            Label.COUNT: "at least one helpful vote, among all reviews",
            Label.YELP_SHARE: f"useful / (useful + funny + cool) >= {HELPFUL_SHARE}, among reviews with a vote",
            Label.MAJORITY: "more helpful than unhelpful votes, among reviews where they are not tied",
        }[self]


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line option of the same name."""

    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)  # role: column or columns; "" for none
    encoding: str | None = None
    sheet: str | None = None
    rating_scale: float = 5
    day_first: bool | None = None
    corpus: str | None = None

    @property
    def column_names(self) -> list[str]:
        """Every column that was named, whatever its role."""
        chosen = ([names] if isinstance(names, str) else names for names in self.columns.values())
        return [name for names in chosen for name in names if name]
