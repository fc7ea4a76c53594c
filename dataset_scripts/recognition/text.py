"""Finds the review's text, which may be in several parts, and its title."""

from ..cells.votes import parse_votes
from ..errors import InputError, Remedy
from .columns import Columns
from .headers import names_the_text
from .namings import ANY_TEXT, PRODUCT_ID, TEXT, TEXT_PART, TITLE
from .product import repeats_names
from .sample import Column

_ENOUGH_ROWS = 5  # to trust cells over a name
_RARE_SEPARATORS = ("#", "~", "^", "¦", "::", "$$", "\t", "|")
_CLEAR_LEAD = 2  # how many times as much text makes one column the obvious choice


def find_text(columns: Columns) -> list[Column]:
    """The columns to join, in the table's order."""
    parts = [part for equals in columns.proposed(TEXT_PART) for part in equals if _is_part(part)]
    columns.taken |= {part.name for part in parts}
    if main := _named(columns) or _by_cells(columns):  # beside it, "likes" may be tags picked from a list
        parts = [part for part in parts if part.reading.says("pros cons") or _is_written(part)]
    elif not any(part.filled for part in parts):
        main = _by_name_alone(columns)
    if not main and not parts:
        raise columns.error("no column is recognised as the review's text", "text")
    chosen = [*parts, *_with_stand_ins(main, columns)]
    return [column for column in columns.all.values() if column in chosen]


def _with_stand_ins(candidates: list[Column], columns: Columns) -> list[Column]:
    """The text, and any column that holds it in the rows that lack it, as when two exports were put together."""
    if not candidates:
        return []
    fullest = max(candidates, key=lambda column: column.filled)
    named = (each for equals in columns.proposed(TEXT) for each in equals if names_the_text(each.name))
    stand_ins = [
        column
        for column in named
        if column.holds_words
        and not _ends_with_user(column)
        and not any(map(all, zip(column.cells, fullest.cells, strict=True)))
    ]
    return [columns.only("text", _leaders([each for each in candidates if each not in stand_ins])), *stand_ins]


def _is_part(column: Column) -> bool:
    """Likes and dislikes are usually votes, so an empty column counts only if it is named as pros or cons."""
    if not column.filled:
        return column.reading.says("pros cons")
    return column.holds_words and not column.holds_switches and column.share_read_by(parse_votes) < 1 / 2


def _named(columns: Columns) -> list[Column]:
    def holds_reviews(column: Column) -> bool:
        if (
            column.reading.is_loose
            or _ends_with_user(column)
            or not column.reading.says("text review comment feedback")
        ):
            return _is_written(column)
        if column.holds_words and not column.holds_prose and column.filled >= _ENOUGH_ROWS:
            return not _prose(columns)  # labels, such as "positive", beside the reviews themselves
        return column.holds_words

    return columns.confirmed(TEXT, holds_reviews)


def _by_cells(columns: Columns) -> list[Column]:
    if _by_name_alone(columns, named="review text") and columns.rows < _ENOUGH_ROWS:
        return []
    prose = _prose(columns)
    if len(columns.all) == 1 and prose:
        _check_lone_column(prose[0], columns.source)
    return prose


def _check_lone_column(column: Column, source: str) -> None:
    """With nothing beside it, a line of text may be a header, or hold several cells."""
    for mark in _RARE_SEPARATORS:
        if len(column.counts) > 2 and len(marks := {cell.count(mark) for cell in column.counts}) == 1 and marks != {0}:
            advice = f'Save it with commas or tabs, or pass --column "text={column.name}" if each line is one review.'
            remedy = Remedy("columns", advice, "text", [column.name])
            raise InputError(f"{source}: its cells seem to be separated by {mark!r}.", remedy)
    if column.name != "column 1" and not column.reading.says("review text"):
        advice = f'Pass --column "text={column.name}" if it is a header, or --column "text=column 1" if not.'
        remedy = Remedy("columns", advice, "text", [column.name, "column 1"])
        raise InputError(f"{source}: its first line, {column!r}, may be a header or a review.", remedy)


def _prose(columns: Columns) -> list[Column]:
    return [column for column in columns.unnamed(ANY_TEXT) if _is_written(column)]


def _by_name_alone(columns: Columns, named: str = "review text comment feedback") -> list[Column]:
    """A column that is empty, or so short that its reviews may all be such as "10/10"."""

    def may_hold_reviews(column: Column) -> bool:
        is_short = column.filled < _ENOUGH_ROWS and column.reading.says("text") and not column.holds_structure
        is_numbers = column.filled > 1 and len(column.numbers) == len(column.counts)
        return (
            column.reading.says(named)
            and not _ends_with_user(column)
            and not column.reading.is_loose
            and (not column.filled or (is_short and not is_numbers))
        )

    return columns.confirmed(TEXT, may_hold_reviews)


def _ends_with_user(column: Column) -> bool:
    """`review_author` is a person, but `avis_client` is a review."""
    return frozenset({"user"}) in column.reading.words[-1]


def _is_written(column: Column) -> bool:
    return column.holds_prose and not _is_repetitive(column)


def _is_repetitive(column: Column) -> bool:
    """As a product's description is."""
    return column.filled > 2 and 2 * len(column.counts) <= column.filled


def _leaders(candidates: list[Column]) -> list[Column]:
    sizes = [sum(map(len, column.counts)) for column in candidates]
    return [column for column, size in zip(candidates, sizes, strict=True) if size * _CLEAR_LEAD >= max(sizes)]


def columns_of_replies(columns: Columns, text: Column) -> list[Column]:
    """Those in lists, and those of a "comment" that has its own text beside the review's."""
    home = text.name.rpartition(".")[0]
    others = [column for column in columns.free if not (home and column.name.startswith(home))]
    has_comments = not text.reading.says("comment") and any(
        column.reading.says("comment") and column.reading.says("text") and TEXT.fit(column.reading) for column in others
    )
    return [column for column in others if column.is_in_list or (has_comments and column.reading.says("comment"))]


def are_swapped(text: Column, title: Column) -> bool:
    """Some sites call the headline the "review", and the text its "summary"."""
    is_longer = title.filled >= _ENOUGH_ROWS and title.mean_length > _CLEAR_LEAD * text.mean_length
    return is_longer and _is_written(title) and not text.reading.says("text") and "title" not in title.name.lower()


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
        return repeats_names(title, text)
    if any(PRODUCT_ID.fit(each.reading) and each.reading.says("name title") for each in columns.all.values()):
        return False
    repeats = title.repeats_within(product) - (text.filled - len(text.counts))  # copies of a review show nothing
    if repeats >= (2 if len(title.counts) > 1 else _ENOUGH_ROWS) and title.groups_rows_like(product):
        return True
    lists_products = any(column.reading.says("average") for column in columns.all.values())
    return lists_products and text.reading.says("review user") and len(product.counts) == product.filled
