"""The layout of a table of reviews: its edition, and the role of each column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..cells.votes import written_with_decimals
from ..corpora import amazon, yelp
from ..corpora.edition import Edition
from ..errors import InputError
from ..flattening import squashed
from ..options import METADATA_ROLE, PRODUCT_KEY_ROLE, ReadOptions
from ..tables.base import Rows, Table
from ..wanted import TABLE_ROLES, VOTE_ROLES, WITHHELD, Wanted
from .columns import Columns
from .descriptions import find_descriptions
from .moderation import find_moderation
from .product import is_parent
from .roles import RoleFinder
from .sample import Column, nested_names, sample_of
from .totals import totals_rows

ROLES = ("text", *TABLE_ROLES, WITHHELD, METADATA_ROLE, PRODUCT_KEY_ROLE)
_MAY_HAVE_SEVERAL = ("text", "product_id", WITHHELD, METADATA_ROLE)


@dataclass(frozen=True)
class Layout:
    edition: Edition | None
    columns: list[str]  # all that could be given a role
    roles: dict[str, list[str]]  # Several texts are joined. Further product ids stand in where the first is blank.
    metadata: dict[str, str]  # column: key
    withheld: dict[str, bool | None]  # moderation column: whether a yes in it withholds
    extra: dict[str, str]  # the name that was asked for: column
    parents: set[str]  # columns of product ids in which 0 is none
    decimals: set[str]  # columns of votes in which 3.000 is three

    @classmethod
    def of(cls, tables: Sequence[Table], wanted: Wanted, options: ReadOptions) -> "Layout":
        """Find the text and the `wanted` roles, once for tables that have the same columns."""
        _check_roles(options)
        table, sample = tables[0], sample_of([table.head for table in tables])
        nested = nested_names(sample, table.first_columns)
        edition = _edition(table.first_columns + nested)
        names = _with_sparse(table.first_columns, edition) if edition else _all_names(tables)
        finder = RoleFinder(Columns(table.name, names + nested, sample, options.columns), edition, wanted)
        text = finder.find_text()
        if edition is None and (cleaned := _without_totals(sample, text)) is not sample:
            finder = RoleFinder(Columns(table.name, names + nested, cleaned, options.columns), edition, wanted)
            finder.find_text()
        finder.find_the_rest()

        columns, found = finder.columns, finder.roles
        metadata = find_descriptions(columns, found, nested, bool(edition and edition.corpus == yelp.YELP))
        used = {role: found[role] for role in ("text", *TABLE_ROLES) if found.get(role) and finder.wants(role)}
        counted = (column for role in VOTE_ROLES for column in used.get(role, ()))
        return cls(
            edition,
            list(columns.all),
            {role: [column.name for column in chosen] for role, chosen in used.items()},
            metadata,
            find_moderation(columns) if WITHHELD in wanted.roles else {},
            {name: columns.find(name).name for name in wanted.extra},
            {column.name for column in used.get("product_id", ()) if is_parent(column)},
            {column.name for column in counted if written_with_decimals(column.counts)},
        )

    @property
    def choices(self) -> dict[str, list[str]]:
        """The columns that were chosen, in the form of `ReadOptions.columns`."""
        others = {WITHHELD: list(self.withheld), METADATA_ROLE: list(self.metadata)}
        return self.roles | {role: names for role, names in others.items() if names}

    def __str__(self) -> str:
        joiners = {"text": "+", "product_id": " or "}
        parts = (f"{role}={joiners.get(role, ',').join(names)}" for role, names in self.choices.items())
        return (f"{self.edition.title}; " if self.edition else "") + ", ".join(parts)


def _check_roles(options: ReadOptions) -> None:
    for role, names in options.columns.items():
        if role not in ROLES:
            raise InputError(f"--column {role}=...: no such role. The roles are: {', '.join(ROLES)}.")
        if not isinstance(names, str) and len(names) > 1 and role not in _MAY_HAVE_SEVERAL:
            raise InputError(f"--column {role}=...: name one column. Only {', '.join(_MAY_HAVE_SEVERAL)} take several.")


def _edition(names: list[str]) -> Edition | None:
    present = set(map(squashed, names))
    return next((edition for edition in (*amazon.EDITIONS, *yelp.EDITIONS) if edition.signature <= present), None)


def _all_names(tables: Sequence[Table]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table.columns))


def _with_sparse(names: list[str], edition: Edition) -> list[str]:
    present = set(map(squashed, names))
    return [*names, *(name for name in edition.sparse_columns if squashed(name) not in present)]


def _without_totals(sample: list[Rows], text: list[Column]) -> list[Rows]:
    totals = [totals_rows(rows, [column.name for column in text]) for rows in sample]
    if not any(totals):
        return sample
    return [
        rows.take(np.setdiff1d(np.arange(len(rows)), list(found))) for rows, found in zip(sample, totals, strict=True)
    ]
