"""Gives each role its columns."""

import logging
from collections.abc import Callable
from contextlib import nullcontext

from ..cells.parsing import parse_split
from ..corpora.edition import Edition
from ..errors import InputError
from ..flattening import squashed
from ..notices import collecting_notices, notify
from ..options import METADATA_ROLE
from ..schema import SCHEMA
from ..tables.memory import IN_MEMORY
from ..wanted import TABLE_ROLES, VOTE_ROLES, WITHHELD, Dates, Wanted
from . import votes
from .columns import Columns
from .date import find_date
from .namings import PLAIN, TEXT, TEXT_PART
from .product import find_product, guess_product, is_empty
from .rating import find_rating, guess_rating
from .sample import Column
from .text import are_swapped, columns_of_replies, find_text, find_title


class RoleFinder:
    """Gives out the roles one at a time, each to columns that no other has taken."""

    def __init__(self, columns: Columns, edition: Edition | None, wanted: Wanted) -> None:
        self.columns, self._wanted = columns, wanted
        self.roles: dict[str, list[Column]] = {}
        self._is_review_table = set(SCHEMA.names) - {"corpus"} <= columns.all.keys()
        self._may_guess = edition is None and not self._is_review_table
        # What the user chose comes first, so that no guess takes it.
        for role in ("text", *TABLE_ROLES):
            if role in columns.chosen and (role != "text" or columns.named(role)):
                self._give(role, columns.named(role))
        columns.taken |= {column.name for column in columns.named(WITHHELD)}
        known = {role: role for role in SCHEMA.names} if self._is_review_table else edition.columns if edition else {}
        for role, name in known.items():
            matches = [column for column in columns.free if squashed(column.name) == squashed(name)]
            if matches and role not in self.roles and role != METADATA_ROLE:
                self._give(role, matches[:1])

    def wants(self, role: str) -> bool:
        return role == "text" or role in self._wanted.roles

    def find_text(self) -> list[Column]:
        described = {column.name for column in self.columns.named(METADATA_ROLE)} - self.columns.taken
        self.columns.taken |= described  # not the text, though one may still name the product
        self._find("text", find_text)
        self.columns.taken -= described
        for column in self.roles["text"]:
            if column.holds_structure:
                raise self.columns.error(f"{column!r} holds lists or objects, not the review's text", "text")
        return self.roles["text"]

    def find_the_rest(self) -> None:
        """First by name, and only then by what the remaining columns hold."""
        columns, text = self.columns, self.roles["text"][0]
        columns.read_as_beside(text)
        self._find("product_id", find_product)
        columns.taken |= {column.name for column in columns_of_replies(columns, text)}
        self._find("title", find_title, text, self._first("product_id"))
        title = self._first("title")
        if title and self._may_guess and not columns.chosen.keys() & {"text", "title"} and are_swapped(text, title):
            self.roles["text"][0], self.roles["title"] = title, [text]
        self._find("rating", find_rating, self._first("product_id"))
        for role in votes.NAMINGS:
            self._find(role, votes.find_votes, role, self._first("product_id"), self._first("helpful_votes"))
        for role in PLAIN:
            self._find(role, _find_plain, role)
        self._find_date()
        if self._may_guess:
            self._guess(names_say_nothing=not (TEXT.fit(text.reading) or TEXT_PART.fit(text.reading)))
        if all(self.roles.get(role) for role in votes.NAMINGS):
            del self.roles["total_votes"]
        is_settled = "product_id" in columns.chosen or self._is_review_table or not columns.rows
        if self.wants("product_id") and not is_settled and all(map(is_empty, self.roles.get("product_id", ()))):
            message = "no column names the product, so all of its reviews are ranked or split as one product."
            level = logging.INFO if columns.source.startswith(IN_MEMORY) else logging.WARNING
            notify(columns.source, message, columns.remedy("product_id"), level)

    def _guess(self, names_say_nothing: bool) -> None:
        self._find("product_id", guess_product, self.roles["text"][0], names_say_nothing)
        self._find("rating", guess_rating, self._first("product_id"), names_say_nothing)
        self._find("helpful_votes", votes.guess_helpful, self._first("product_id"))
        if (helpful := self._first("helpful_votes")) and "total_votes" not in self.roles:
            self._find("unhelpful_votes", votes.check_for_unhelpful, helpful)

    def _find_date(self) -> None:
        try:
            self._find("date", find_date)
        except InputError as error:
            if self._wanted.dates != Dates.LENIENT:
                raise
            notify(self.columns.source, "several columns could be the date, so none is used.", error.remedy)
        if self._wanted.dates == Dates.REQUIRED and not any(column.filled for column in self.roles.get("date", ())):
            raise self.columns.error("--half-life needs dates, and no column is recognised as holding any", "date")

    def _find(self, role: str, find: Callable[..., list[Column] | Column | None], *context: object) -> None:
        """Every role is looked for, so that each job reads a file alike. Only a wanted one may ask or say anything."""
        if role in self.roles:
            return
        try:
            with nullcontext() if self.wants(role) else collecting_notices():
                found = find(self.columns, *context)
        except InputError:
            if self.wants(role):
                raise
            return
        if found:
            self._give(role, found if isinstance(found, list) else [found])

    def _give(self, role: str, chosen: list[Column]) -> None:
        self.roles[role] = chosen
        self.columns.taken |= {column.name for column in chosen}

    def _first(self, role: str) -> Column | None:
        return next(iter(self.roles.get(role, ())), None)


def _find_plain(columns: Columns, role: str) -> list[Column]:
    def holds(column: Column) -> bool:
        if role == "split":
            return not column.filled or column.share_read_by(parse_split) > 0
        if role in VOTE_ROLES:
            return not column.filled or votes.holds_counts(column)
        return role != "review_id" or not column.is_nested

    return columns.confirmed(PLAIN[role], holds)[:1]
