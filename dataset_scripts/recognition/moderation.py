"""Finds the columns in which a shop's moderators keep reviews back."""

from functools import partial

from ..switches import parse_withheld
from ..wanted import WITHHELD
from .columns import Columns
from .namings import MODERATION
from .sample import Column


def find_moderation(columns: Columns) -> dict[str, bool | None]:
    """Each such column, and whether a yes in it withholds the review."""
    if WITHHELD in columns.chosen:
        return {
            each.name: not each.reading.says("shown published status") or each.reading.says("hidden")
            for each in columns.named(WITHHELD)
        }
    proposed = (column for equals in columns.proposed(MODERATION) for column in equals)
    return {column.name: _yes_withholds(column) for column in proposed if _holds_verdicts(column)}


def _yes_withholds(column: Column) -> bool | None:
    """A status of 1 may mean anything, but one of true or false cannot."""
    if column.reading.says("hidden shown published"):
        return column.reading.says("hidden")
    return False if column.holds_switches and column.name.lower() != "moderated" else None


def _holds_verdicts(column: Column) -> bool:
    return column.share_read_by(partial(parse_withheld, yes_withholds=_yes_withholds(column))) >= 1 / 2
