"""What a job asks of a table of reviews. A column that it does not ask for cannot stop it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import pyarrow as pa

from .schema import SCHEMA

SCORING_ROLES = ("title", "rating")
VOTE_ROLES = ("helpful_votes", "unhelpful_votes", "total_votes", "funny_votes", "cool_votes", "other_votes")
TABLE_ROLES = (*SCORING_ROLES, "product_id", "review_id", "date", "category", *VOTE_ROLES, "split", "corpus")
WITHHELD = "withheld"  # a role, and the boolean column that it adds: the file's own moderation kept the review back


class Dates(Enum):
    """How much the job depends on the `date` role."""

    LENIENT = auto()  # dates that cannot all be read come out null, with a notice
    STRICT = auto()  # they may be absent, but a bad one is an error
    REQUIRED = auto()  # their absence is an error too


@dataclass(frozen=True)
class Wanted:
    roles: Collection[str] = TABLE_ROLES  # besides the text; the review table's other columns come out null
    dates: Dates = Dates.STRICT
    extra: Sequence[str] = ()  # the user's own columns, which come as text under `extra_column(name)`

    @classmethod
    def of(cls, wanted: "Wanted | Collection[str]") -> "Wanted":
        """A job that needs only roles may give just those."""
        return wanted if isinstance(wanted, Wanted) else cls(wanted)

    @cached_property
    def schema(self) -> pa.Schema:
        """The review table's, and the columns that were asked for beside it."""
        added = [pa.field(WITHHELD, pa.bool_())] if WITHHELD in self.roles else []
        added += [pa.field(extra_column(name), pa.string()) for name in dict.fromkeys(self.extra)]
        return pa.schema([*SCHEMA, *added], SCHEMA.metadata)


def extra_column(name: str) -> str:
    return f"extra:{name}"
