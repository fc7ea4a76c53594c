"""Finds which product each review is about."""

import re
from itertools import groupby

from ..cells.ratings import read_rating
from .columns import Columns
from .namings import PRODUCT_ID, VAGUE_PRODUCT_ID
from .sample import Column

NO_PARENT = ("0", "-1")
_PLACEHOLDERS = {*NO_PARENT, "0.0", "unknown", "undefined", "false", '=""', "[]", "{}"}
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w#/-]{3,}|\d{4,}")
_LOCALE = re.compile(r"[A-Za-z]{2}(?:[_-][A-Za-z]{2})?")
_ENOUGH_ROWS = 20  # for one of them to repeat a product
_FALLBACKS = 3


def find_product(columns: Columns) -> list[Column]:
    """The id, and then the columns that stand in where a row lacks it."""
    ranked = [
        ids
        for equals in columns.proposed(PRODUCT_ID, "review")
        if (ids := [c for c in equals if _holds_ids(c, columns)])
    ]
    if not ranked:
        return []
    first = columns.only("product_id", _without_constants(ranked[0]), Column.groups_rows_like)
    others = [column for ids in ranked for column in ids if column is not first]
    return [first, *others[:_FALLBACKS]] if _has_gaps(first) else [first]


def guess_product(columns: Columns, names_say_nothing: bool) -> list[Column]:
    """Where no name fits: the one column of repeating codes, or else a question about whatever repeats."""
    suspects = [column for column in columns.unnamed(VAGUE_PRODUCT_ID) if _groups_reviews(column)]
    if not suspects:
        # Later rows, or a file of products, may yet need a column that is empty so far.
        return columns.confirmed(PRODUCT_ID, lambda column: not column.filled)[:1]
    suspects.sort(key=lambda column: not column.mostly(_CODE.fullmatch))
    best = suspects[0]
    is_convincing = best.mostly(_CODE.fullmatch) or (names_say_nothing and _stands_in_runs(best))
    if is_convincing and not best.reading.says("seller") and all(map(best.groups_rows_like, suspects)):
        return [best]
    raise columns.doubt("product_id", suspects)


def is_parent(column: Column) -> bool:
    return column.reading.says("parent")


def _holds_ids(column: Column, columns: Columns) -> bool:
    ids = {cell for cell in column.counts if cell.lower() not in _PLACEHOLDERS}
    if not ids or column.holds_switches or not all(number.is_integer() for number in column.numbers):
        return False
    if column.reading.says("product thing sku"):
        return True
    if is_parent(column):  # in a table of comments, it is the comment that this one answers
        own_ids = (each for each in columns.free if each.name.lower() in ("id", "review_id", "comment_id"))
        return 2 * sum(map(column.counts.__getitem__, ids)) > columns.rows or not any(
            ids <= each.counts.keys() for each in own_ids
        )
    return len(ids) < column.filled or column.filled < _ENOUGH_ROWS or column.reading.says("handle")


def _without_constants(ids: list[Column]) -> list[Column]:
    """An id that never changes, beside one that does, is the shop's."""
    return [column for column in ids if len(column.counts) > 1] or ids


def _has_gaps(column: Column) -> bool:
    return is_parent(column) or column.filled < len(column.cells)


def _groups_reviews(column: Column) -> bool:
    """Filled, repeating, and neither a number of something nor a label of another kind."""
    if column.filled < 0.9 * len(column.cells) or not 1 < len(column.counts) <= 0.75 * column.filled:
        return False
    if max(column.counts.values()) - 1 == column.filled - len(column.counts) > 1 and len(column.counts) > 3:
        return False  # only one value repeats, as "Anonymous" does
    if column.numbers and not column.reading.says("id"):
        return min(column.numbers) > 100 and all(map(float.is_integer, column.numbers)) and not _are_times(column)
    is_rating = not column.numbers and column.share_read_by(read_rating) > 1 / 2
    return not (
        column.is_nested or column.holds_switches or column.holds_dates or is_rating or column.mostly(_LOCALE.fullmatch)
    )


def _are_times(column: Column) -> bool:
    """Years, or seconds since 1970."""
    return all(1990 <= number <= 2100 or 1e9 <= number <= 2e9 for number in column.numbers)


def _stands_in_runs(column: Column) -> bool:
    return len(list(groupby(column.cells))) == len(column.counts)
