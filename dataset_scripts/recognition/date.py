"""Finds the day on which a review was written."""

from ..cells.dates import parse_date
from ..errors import InputError
from .columns import Columns
from .namings import DATE
from .sample import Column

_ROWS_COMPARED = 50


def find_date(columns: Columns) -> Column | None:
    def holds_dates(column: Column) -> bool:
        if column.reading.is_loose and not column.reading.says("date created"):
            return column.holds_dates  # a number of seconds is no time of day
        return column.share_read_by(parse_date) > (1 / 2 if column.reading.is_loose else 0)

    # One moment for every review is when they were exported.
    found = columns.confirmed(
        DATE, lambda each: len(each.counts) > 1 and holds_dates(each) and each.share_read_by(parse_date) > 1 / 2
    ) or columns.confirmed(DATE, holds_dates)
    if found:
        return (
            max(found, key=_days_read)
            if all(_agree(found[0], each) for each in found[1:])
            else columns.only("date", found)
        )
    unnamed = [column for column in columns.unnamed(DATE) if column.holds_dates and len(column.counts) > 1]
    if unnamed and all(_agree(unnamed[0], each) for each in unnamed[1:]):
        return max(unnamed, key=_days_read)
    columns.pass_over("date", DATE)
    return next(iter(columns.confirmed(DATE, lambda column: not column.filled and not column.reading.is_loose)), None)


def _days(cell: str) -> set[int]:
    """Each day that a cell could mean."""
    days = set()
    for day_first in (True, False):
        try:
            days.add(parse_date(cell, lambda: day_first).toordinal())  # noqa: B023 - called at once
        except InputError:
            continue
    return days


def _agree(one: Column, other: Column) -> bool:
    """To within a day, which a time zone can move."""
    pairs = zip(map(_days, one.cells[:_ROWS_COMPARED]), map(_days, other.cells), strict=False)
    return all(any(abs(a - b) <= 1 for a in mine for b in theirs) for mine, theirs in pairs if mine and theirs)


def _days_read(column: Column) -> int:
    return sum(len(_days(cell)) == 1 for cell in column.cells[:_ROWS_COMPARED])
