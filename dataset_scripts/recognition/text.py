"""Finds the review's text, which may be in several parts, and its title."""

from ..errors import InputError, Remedy
from .columns import Columns
from .namings import PRODUCT_ID, TEXT, TEXT_PART, TITLE
from .sample import Column

_ENOUGH_ROWS = 5  # to trust cells over a name
_CLEAR_LEAD = 2  # how many times as much text makes one column the obvious choice


def find_text(columns: Columns) -> list[Column]:
    """The columns to join, in the table's order."""
    parts = [part for equals in columns.proposed(TEXT_PART) for part in equals if _is_part(part)]
    if main := _named(columns):  # beside it, "likes" may be tags picked from a list
        parts = [part for part in parts if part.reading.says("pros cons") or _is_written(part)]
    elif not any(part.filled for part in parts):
        main = _by_cells(columns) or _by_name_alone(columns)
    if not main and not parts:
        raise columns.error("no column is recognised as the review's text", "text")
    chosen = {columns.only("text", _leaders(main)).name} if main else set()
    return [column for column in columns.all.values() if column.name in chosen or column in parts]


def _is_part(column: Column) -> bool:
    """Likes and dislikes are usually votes, so an empty column counts only if it is named as pros or cons."""
    return column.holds_words and not column.holds_switches if column.filled else column.reading.says("pros cons")


def _named(columns: Columns) -> list[Column]:
    def holds_reviews(column: Column) -> bool:
        if column.reading.is_loose or not column.reading.says("text review comment feedback"):
            return _is_written(column)
        if column.holds_words and not column.holds_prose and column.filled >= _ENOUGH_ROWS:
            return not _prose(columns)  # labels, such as "positive", beside the reviews themselves
        return column.holds_words

    return columns.confirmed(TEXT, holds_reviews)


def _by_cells(columns: Columns) -> list[Column]:
    if _by_name_alone(columns, named="review text") and columns.rows < _ENOUGH_ROWS:
        return []
    prose = _prose(columns)
    if len(columns.all) == 1 and prose and prose[0].name != "column 1" and not prose[0].reading.says("review text"):
        advice = f'Pass --column "text={prose[0].name}" if it is a header, or --column "text=column 1" if not.'
        remedy = Remedy("columns", advice, "text", [prose[0].name, "column 1"])
        raise InputError(f"{columns.source}: its first line, {prose[0]!r}, may be a header or a review.", remedy)
    return prose


def _prose(columns: Columns) -> list[Column]:
    return [column for column in columns.unnamed(TEXT) if _is_written(column)]


def _by_name_alone(columns: Columns, named: str = "review text comment feedback") -> list[Column]:
    """A column that is empty, or so short that its reviews may all be such as "10/10"."""

    def may_hold_reviews(column: Column) -> bool:
        is_short = column.filled < _ENOUGH_ROWS and column.reading.says("text") and not column.holds_structure
        is_numbers = column.filled > 1 and len(column.numbers) == len(column.counts)
        return (
            column.reading.says(named)
            and not column.reading.is_loose
            and (not column.filled or (is_short and not is_numbers))
        )

    return columns.confirmed(TEXT, may_hold_reviews)


def _is_written(column: Column) -> bool:
    return column.holds_prose and not _is_repetitive(column)


def _is_repetitive(column: Column) -> bool:
    """As a product's description is."""
    return column.filled > 2 and 2 * len(column.counts) <= column.filled


def _leaders(candidates: list[Column]) -> list[Column]:
    sizes = [sum(map(len, column.counts)) for column in candidates]
    return [column for column, size in zip(candidates, sizes, strict=True) if size * _CLEAR_LEAD >= max(sizes)]


def find_title(columns: Columns, text: Column, product: Column | None) -> Column | None:
    def holds_titles(column: Column) -> bool:
        return not column.is_nested and not _names_the_product(column, columns, text, product)

    titles = columns.confirmed(TITLE, lambda column: bool(column.filled) and holds_titles(column))
    titles = titles or columns.confirmed(TITLE, holds_titles)[:1]
    return min(titles, key=lambda column: column.mean_length, default=None)  # a title, before a longer summary


def _names_the_product(title: Column, columns: Columns, text: Column, product: Column | None) -> bool:
    """Whether a bare "Title" is the book's or the film's, not the review's."""
    if title.reading.says("review comment") or title.varies_within(product):
        return False
    if product is None:
        return title.filled >= _ENOUGH_ROWS and len(title.counts) > 1 and _is_repetitive(title) and text.name != "text"
    if any(PRODUCT_ID.fit(each.reading) and each.reading.says("name title") for each in columns.all.values()):
        return False
    repeats = title.repeats_within(product) - (text.filled - len(text.counts))  # copies of a review show nothing
    if repeats >= (2 if len(title.counts) > 1 else _ENOUGH_ROWS) and title.groups_rows_like(product):
        return True
    lists_products = any(column.reading.says("average") for column in columns.all.values())
    return lists_products and text.reading.says("review user") and len(product.counts) == product.filled
