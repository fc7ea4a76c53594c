"""Finds which product each review is about."""

import re
from collections import Counter
from itertools import filterfalse

from ..cells.ratings import read_rating
from .columns import Columns
from .namings import PRODUCT_ID, REVIEWER, TITLE, VAGUE_PRODUCT_ID
from .sample import Column
from .vocabulary import PRAISE_AND_BLAME

NO_PARENT = ("0", "-1")
_PLACEHOLDERS = {*NO_PARENT, "0.0", "unknown", "undefined", "false", '=""', "[]", "{}"}
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w#/-]{3,}|\d{4,}")
_LOCALE = re.compile(r"[A-Za-z]{2}(?:[_-][A-Za-z]{2})?")
_ENOUGH_ROWS = 20  # for one of them to repeat a product
_FALLBACKS = 3
_PRAISING_SHARE = 1 / 6  # of distinct titles; far fewer works have a word of praise or blame in their names
_FEW_REPEATS = 1 / 8  # of the rows; namesakes and chance give fewer
_PRAISE = re.compile(
    "|".join(word if word[0] > "\u3000" else rf"\b{word}\b" for word in PRAISE_AND_BLAME.split())  # CJK has no spaces
)


def find_product(columns: Columns) -> list[Column]:
    """The id, and then the columns that stand in where a row lacks it."""
    proposed = columns.proposed(PRODUCT_ID)
    ranked = [ids for equals in proposed if (ids := [each for each in equals if _holds_ids(each, columns)])]
    if any(len(column.counts) > 1 for ids in ranked for column in ids):
        ranked = [ids for equals in ranked if (ids := list(filterfalse(_is_the_shops, equals)))]
    if not ranked:
        return []
    first = columns.only("product_id", ranked[0], Column.groups_rows_like)
    others = [column for ids in ranked for column in ids if column is not first][:_FALLBACKS]
    if is_parent(first):
        return [first, *others]
    if first.filled == len(first.cells):
        return [first]
    # An id that only some of a product's reviews have would cut it in two.
    return next(([other] for other in others if _spans_gaps(other, first)), [first, *others])


def guess_product(columns: Columns, text: Column, names_say_nothing: bool) -> list[Column]:
    """Where no name fits: the one column of repeating codes, or else a question about whatever repeats."""
    unnamed = (each for each in columns.unnamed(VAGUE_PRODUCT_ID) if each.reading.meanings - {"published"} != {"page"})
    suspects = [
        column
        for column in unnamed
        if _groups_reviews(column, text) or _holds_titles_of_works(column) or repeats_names(column, text)
    ]
    if not suspects:
        # Later rows, or a file of products, may yet need a column that is empty so far.
        return columns.confirmed(PRODUCT_ID, lambda column: is_empty(column) and not is_parent(column))[:1]
    suspects.sort(key=lambda column: not column.mostly(_CODE.fullmatch))
    best = suspects[0]
    is_convincing = (
        best.mostly(_CODE.fullmatch)
        or best.reading.says("seller")
        or (names_say_nothing and best.stands_in_runs)
        or (_groups_reviews(best, text) and _has_no_other_meaning(best, columns))
    )
    if is_convincing and all(map(best.groups_rows_like, suspects)):
        return [best]
    raise columns.doubt("product_id", suspects)


def repeats_names(column: Column, text: Column) -> bool:
    """A "Title" or "Name" that different reviews share, and not because each of them says "Great"."""
    if not column.reading.says("name title") or column.reading.says("review comment") or not column.holds_words:
        return False
    if (column.name, text.name) == ("title", "text"):  # our own names for a review's parts
        return False
    counts = _counts_of_reviews(column, text)
    if len(counts) >= _ENOUGH_ROWS and sum(
        bool(_PRAISE.search(cell.lower())) for cell in counts
    ) > _PRAISING_SHARE * len(counts):
        return False
    repeated = Counter({cell: count for cell, count in counts.items() if count > 1})
    praised = sum(count for cell, count in repeated.items() if _is_praise_or_blame(cell))
    is_common = len(repeated) > 1 or (len(counts) > 1 and 2 * repeated.total() >= counts.total() > 3)
    is_praise = 2 * praised > repeated.total() and not (len(repeated) > 1 and column.stands_in_runs)
    return is_common and not is_praise and repeated.total() >= _FEW_REPEATS * counts.total()


def is_parent(column: Column) -> bool:
    return column.reading.says("parent")


def is_empty(column: Column) -> bool:
    return all(cell.lower() in _PLACEHOLDERS for cell in column.counts)


def _holds_ids(column: Column, columns: Columns) -> bool:
    is_measure = column.holds_switches or not all(map(float.is_integer, column.numbers))
    if is_empty(column) or (is_measure and not column.reading.says("id sku")):
        return False
    ids = {cell for cell in column.counts if cell.lower() not in _PLACEHOLDERS}
    if column.reading.says("product thing sku"):
        return True
    if is_parent(column):  # in a table of comments, it is the comment that this one answers
        own_ids = (each for each in columns.free if each.name.lower() in ("id", "review_id", "comment_id"))
        return 2 * sum(map(column.counts.__getitem__, ids)) > columns.rows or not any(
            ids <= each.counts.keys() for each in own_ids
        )
    return len(ids) < column.filled or column.filled < _ENOUGH_ROWS or column.reading.says("handle")


def _is_the_shops(column: Column) -> bool:
    """An `app_id` that never changes, beside an id that does. One parent for all rows is still their product."""
    return len(column.counts) == 1 and not column.reading.says("product parent")


def _spans_gaps(other: Column, ids: Column) -> bool:
    with_id = {cell for cell, product in zip(other.cells, ids.cells, strict=True) if product}
    without = {cell for cell, product in zip(other.cells, ids.cells, strict=True) if not product}
    return other.filled == len(other.cells) and bool(with_id & without) and not ids.varies_within(other)


def _holds_titles_of_works(column: Column) -> bool:
    """One person's reviews never repeat a film or a book, whose names are longer than people's."""
    is_name = not column.reading.is_loose and column.reading.says("name") and len(column.counts) > 2
    return is_name and column.share(lambda cell: len(cell.split()) > 2 and not cell.endswith(".")) > 1 / 4


def _groups_reviews(column: Column, text: Column) -> bool:
    """Filled, repeating, and neither a number of something nor a label of another kind."""
    counts = _counts_of_reviews(column, text)
    if column.filled < 0.9 * len(column.cells) or not 1 < len(counts) <= 0.75 * counts.total():
        return False
    if len(counts) > 3 and sum(count > 1 for count in counts.values()) == 1:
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


def _is_praise_or_blame(title: str) -> bool:
    """As "Great product" is, and "The Great Escape" is not."""
    return 2 * sum(map(str.isalpha, _PRAISE.sub("", title.lower()))) < sum(map(str.isalpha, title))


def _counts_of_reviews(column: Column, text: Column) -> Counter[str]:
    """A review that was scraped twice repeats its author and its title too, so it counts once."""
    return Counter(cell for cell, _ in set(zip(column.cells, text.cells, strict=True)) if cell)


def _has_no_other_meaning(column: Column, columns: Columns) -> bool:
    """A bare "Name" beside the reviewer's own, or a bare "Title" beside the review's."""
    naming = {"name": REVIEWER, "title": TITLE}.get("+".join(column.reading.meanings))
    others = (each for each in columns.all.values() if each.holds_words and each.varies_within(column))
    return naming is not None and not column.reading.is_loose and any(naming.fit(each.reading) for each in others)
