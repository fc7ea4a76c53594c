"""Finds the columns in which a shop's moderators keep reviews back."""

from functools import partial

from ..errors import InputError, Remedy
from ..switches import is_withheld, parse_withheld
from ..wanted import WITHHELD
from .columns import Columns, flag
from .namings import MODERATION
from .sample import Column, reads_as

_MOST_VERDICTS = 6


def find_moderation(columns: Columns) -> dict[str, bool | None]:
    """Each such column, and whether a yes in it withholds the review."""
    if WITHHELD in columns.chosen:
        return {column.name: _yes_withholds_as_named(column, columns) for column in columns.named(WITHHELD)}
    proposed = [column for equals in columns.proposed(MODERATION) for column in equals]
    found = [column for column in proposed if _share_of_verdicts(column) >= 1 / 2]
    if not any(len(column.counts) > 1 and not _unknown_verdicts(column) for column in found):
        for column in (*proposed, *columns.unnamed(MODERATION)):
            is_status = column in proposed and column.reading.says("status")
            if 1 < len(column.counts) <= _MOST_VERDICTS and (is_status or _share_of_verdicts(column) >= 1 / 2):
                raise _doubt(column, columns.source)
    return {column.name: _yes_withholds(column) for column in found}


def _yes_withholds(column: Column) -> bool | None:
    """A status of 1 may mean anything, but one of true or false cannot."""
    if not MODERATION.fit(column.reading):
        return None
    if column.reading.says("hidden shown published"):
        return column.reading.says("hidden")
    return False if column.holds_switches and column.name.lower() != "moderated" else None


def _yes_withholds_as_named(column: Column, columns: Columns) -> bool:
    if column.reading.says("hidden"):
        return True
    is_of_approvals = column.reading.says("shown published status state") or _share_of_verdicts(column) >= 1 / 2
    if is_of_approvals and _unknown_verdicts(column) and all(is_withheld(cell, False) for cell in column.counts):
        raise InputError(f"{columns.source}: {column!r} has no cell that shows a review, such as published, yes or 1.")
    return not is_of_approvals


def _share_of_verdicts(column: Column) -> float:
    return column.share_read_by(partial(parse_withheld, yes_withholds=_yes_withholds(column)))


def _unknown_verdicts(column: Column) -> list[str]:
    parse = partial(parse_withheld, yes_withholds=_yes_withholds(column))
    return [cell for cell in column.counts if not reads_as(parse, cell)]


def _doubt(column: Column, source: str) -> InputError:
    """A review that was kept back must not be ranked first, nor every other one last."""
    cause = f"{column!r} may say which reviews are kept back, with {', '.join(repr(c[:40]) for c in column.counts)}"
    yes_withholds = column.reading.says("hidden")
    kept = [repr(cell[:40]) for cell in column.counts if is_withheld(cell, yes_withholds)]
    advice = f"Rank them all by passing --column {WITHHELD}="
    if 0 < len(kept) < len(column.counts):
        advice += f", or withhold {' and '.join(kept)} with --column {flag(WITHHELD, column)}"
    else:
        advice += ", or change its cells to published and rejected."
    return InputError(f"{source}: {cause}.", Remedy("columns", advice, WITHHELD, [column.name]))
