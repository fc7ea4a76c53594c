"""Finds the reviewer's own rating."""

from ..cells.ratings import TOP_STARS, read_rating, speaks_of_stars
from .columns import Columns
from .namings import ANY_RATING, DOUBTFUL_RATING, RATING
from .sample import Column

_ENOUGH_ROWS = 4
_LARGEST_USUAL_SCALE = 10


def find_rating(columns: Columns, product: Column | None) -> Column | None:
    def is_reviewers(column: Column) -> bool:
        return _holds_ratings(column) and not _is_average(column, product)

    def is_plainly_reviewers(column: Column) -> bool:
        return is_reviewers(column) and column.share_read_by(read_rating) > 1 / 2 and not column.repeats_within(product)

    def is_stars_after_all(column: Column) -> bool:
        is_own = column.varies_within(product) or not (column.repeats_within(product) or column.is_the_products)
        return is_own and _looks_like_stars(column)

    found = (
        columns.confirmed(RATING, lambda column: not column.reading.is_loose and is_plainly_reviewers(column))
        or columns.confirmed(RATING, is_reviewers)
        or columns.confirmed(DOUBTFUL_RATING, is_stars_after_all)
    )
    if found:
        return columns.only("rating", found)
    columns.pass_over("rating", RATING)
    return next(iter(columns.confirmed(RATING, lambda column: not column.filled and not column.reading.is_loose)), None)


def guess_rating(columns: Columns, product: Column | None, names_say_nothing: bool) -> Column | None:
    """Where no name fits: cells that say "stars" themselves, or else a question about numbers that could be."""
    unnamed = [
        column for column in columns.unnamed(ANY_RATING) if not (_is_average(column, product) or column.is_the_products)
    ]
    if spelt_out := [column for column in unnamed if column.mostly(_is_spelt_out)]:
        return columns.only("rating", spelt_out)
    suspects = [
        column for column in unnamed if _looks_like_stars(column) and column.repeats_within(product) < _ENOUGH_ROWS
    ]
    if len(suspects) == 1 and names_say_nothing and max(suspects[0].numbers) == TOP_STARS:
        return suspects[0]
    if suspects:
        raise columns.doubt("rating", suspects)
    return None


def _holds_ratings(column: Column) -> bool:
    if column.is_nested or not (column.numbers or column.share_read_by(read_rating) > 1 / 2):
        return False
    if column.reading.is_loose:
        return column.mostly(_is_spelt_out) or all(0 <= each <= _LARGEST_USUAL_SCALE for each in column.numbers or [-1])
    is_a_share = any(0 < number < 1 and number != 0.5 for number in column.numbers) and max(column.numbers) <= 1
    is_a_switch = column.numbers in ({0, 1}, {-1, 1}, {-1, 0, 1}) and column.filled > _ENOUGH_ROWS
    return not (is_a_share or is_a_switch)


def _is_average(column: Column, product: Column | None) -> bool:
    """One value for each product, and not one that a person would give."""
    repeats = column.repeats_within(product) if product or len(column.counts) > 1 else column.filled - 2
    if any(not (2 * number).is_integer() for number in column.numbers):
        return repeats > 0
    return repeats >= _ENOUGH_ROWS and any(not number.is_integer() for number in column.numbers)


def _is_spelt_out(cell: str) -> bool:
    is_fraction = not cell.strip("0123456789/.,% ")  # which may be votes, or a date
    return not is_fraction and not cell.isalpha() and speaks_of_stars(cell)


def _looks_like_stars(column: Column) -> bool:
    numbers = column.numbers
    if len(numbers) < max(len(column.counts) - 1, 2) or column.counts_rows:
        return False
    if column.reading.says("count") and not (column.reading.is_loose or column.reading.says("rating")):
        return False  # such as the number of a reviewer's reviews
    is_mostly_rated = 10 * column.counts["0"] < column.filled
    is_scale = 4 <= max(numbers) <= TOP_STARS or (max(numbers) == _LARGEST_USUAL_SCALE and column.mostly(_is_high))
    return is_scale and is_mostly_rated and min(numbers) >= 0 and all((2 * number).is_integer() for number in numbers)


def _is_high(cell: str) -> bool:
    return cell[0] in "6789" or cell.startswith("10")
