"""The layout of one table of reviews: its edition, and the role of each column."""

import logging
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from . import amazon, yelp
from .cells import NotOfThisKind, parse_column, parse_count, parse_rating, parse_split, parse_votes
from .columns import Columns, find_text, product_columns
from .corpus import Edition
from .dates import parse_date, without_times
from .errors import InputError
from .options import METADATA_ROLE, ReadOptions
from .spellings import ASPECTS, FILLER_WORDS, REVIEW_ROLES, VERDICT_WORDS, YES_SHOWS, YES_WITHHOLDS, squashed, words
from .switches import parse_withheld
from .tables.base import Rows, Table
from .wanted import SCORING_ROLES as SCORING_ROLES
from .wanted import TABLE_ROLES, VOTE_ROLES, WITHHELD, Dates, Wanted

_PARSERS: dict[str, Callable[[str], Any]] = dict.fromkeys(VOTE_ROLES, parse_count) | {
    "helpful_votes": parse_votes,
    "rating": parse_rating,
    "date": lambda cell: parse_date(cell, lambda: None),
    "split": parse_split,
}
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layout:
    edition: Edition | None
    roles: dict[str, str]  # role: column
    metadata: dict[str, str]  # column: key
    withheld: dict[str, bool | None]  # moderation column: whether a yes in it withholds
    extra: dict[str, str]  # the name that was asked for: column

    @classmethod
    def of(cls, table: Table, wanted: Wanted, options: ReadOptions) -> "Layout":
        """Find the text and the `wanted` roles. A column that the job does not use cannot stop it."""
        head = table.head
        nested = _nested_columns(head, table.first_columns)
        edition = _edition(table.first_columns + nested)
        names = [*table.first_columns, *edition.sparse_columns] if edition else table.columns
        names = list({squashed(name) if edition else name: name for name in reversed(names)}.values())[::-1]
        columns = Columns(table.name, names + nested, options.columns)

        text, prefix = find_text(columns)
        roles = {"text": text}
        for role in TABLE_ROLES:  # what the user chose first, so that no guess takes it
            if role in options.columns and (name := columns.only(role, columns.named(role))) and role in wanted.roles:
                roles[role] = name
        for role in TABLE_ROLES:
            if role in wanted.roles and role not in options.columns:
                tiers = [edition.columns[role]] if edition and role in edition.columns else REVIEW_ROLES[role]
                free = [name for name in columns.names if name not in roles.values() and not _is_parent(name, nested)]
                try:
                    if name := _recognise(columns, role, tiers, free, prefix, table):
                        roles[role] = name
                except InputError as error:
                    if role != "date" or wanted.dates != Dates.LENIENT:
                        raise
                    logger.warning(f"{error}\nUntil then, dates are left unused.")
        if wanted.dates == Dates.REQUIRED and "date" not in roles:
            raise columns.error("--half-life needs dates, and no column is recognised as the review's date", "date")
        if "helpful_votes" in roles and "total_votes" in roles and "unhelpful_votes" in roles:
            del roles["total_votes"]

        described = product_columns(columns, roles, from_yelp=bool(edition and edition.corpus == yelp.YELP))
        metadata = {
            name: key
            for name, key in described.items()
            # A nested column is read whole, as its keys may differ from row to row.
            if METADATA_ROLE in options.columns or not (name in nested or _is_aspect_rating(head, name))
        }
        withheld = _moderation_columns(columns, head) if WITHHELD in wanted.roles else {}
        return cls(edition, roles, metadata, withheld, {name: columns.find(name) for name in wanted.extra})

    def __str__(self) -> str:
        parts = [f"{role}={name}" for role, name in self.roles.items()]
        parts += [f"{WITHHELD}={name}" for name in self.withheld]
        parts += [f"metadata={','.join(self.metadata)}"] if self.metadata else []
        return (f"{self.edition.title}; " if self.edition else "") + ", ".join(parts)


def _recognise(
    columns: Columns, role: str, tiers: Collection[str], free: list[str], prefix: str, table: Table
) -> str | None:
    while matches := columns.best(list(tiers), free, prefix):
        if fitting := [name for name in matches if _holds(table, name, role)]:
            return columns.only(role, fitting)
        free = [name for name in free if name not in matches]
    return None


def _holds(table: Table, name: str, role: str) -> bool:
    """Whether any cell is of the role's kind. A column of "PG-13" only shares the name "rating"."""
    if role not in _PARSERS:
        return True
    strangers = False
    for rows in chain([table.head], islice(table.batches(), 1, None)):
        cells = without_times(rows.text(name)) if role == "date" else rows.text(name)
        for sample in (cells[:50], cells):
            values, _, errors = parse_column(sample, _PARSERS[role])
            if any(value is not None for value in values) or any(type(e) is not NotOfThisKind for e in errors.values()):
                return True
        if not (strangers := strangers or bool(errors)):
            return True  # blank so far
    logger.warning(f"{table.name}: {name!r} holds no {role.replace('_', ' ')}, so it is left unused.")
    return False


def _moderation_columns(columns: Columns, head: Rows) -> dict[str, bool | None]:
    found: dict[str, bool | None] = {}
    for name in columns.named(WITHHELD) if WITHHELD in columns.chosen else columns.names:
        parts = set(words(name)) - FILLER_WORDS
        yes_withholds = True if parts & YES_WITHHOLDS else False if parts & (YES_SHOWS | VERDICT_WORDS) else None
        if WITHHELD in columns.chosen:
            found[name] = yes_withholds is not False
        elif parts and parts <= YES_WITHHOLDS | YES_SHOWS | VERDICT_WORDS:
            yes_withholds = None if parts <= VERDICT_WORDS else yes_withholds
            values, _, errors = parse_column(head.text(name), partial(parse_withheld, yes_withholds=yes_withholds))
            if len(errors) < len(head) / 2 and any(value is not None for value in values):
                found[name] = yes_withholds
    return found


def _edition(names: list[str]) -> Edition | None:
    present = set(map(squashed, names))
    return next((edition for edition in (*amazon.EDITIONS, *yelp.EDITIONS) if edition.signature <= present), None)


def _nested_columns(head: Rows, names: list[str]) -> list[str]:
    """Such as `votes.useful`, for columns that hold objects."""
    nested: dict[str, None] = {}
    for name in names:
        if head.holds_objects(name):
            cells = (cell for cell in head.values(name) if isinstance(cell, dict))
            nested |= {f"{name}.{key}": None for cell in cells for key in cell}
    return list(nested)


def _is_aspect_rating(head: Rows, name: str) -> bool:
    """Some sites let a reviewer give stars for "price" or "ingredients", which is no fact about the product."""
    if squashed(name) not in ASPECTS:
        return False
    cells = {re.sub(r"[.,]0$", "", cell) for cell in head.text(name).drop_null().unique().to_pylist()}
    return set() < cells - {""} <= set("12345")


def _is_parent(name: str, nested: list[str]) -> bool:
    return any(child.startswith(f"{name}.") for child in nested)
