"""Finds the counts of votes."""

from ..cells.votes import parse_votes
from ..flattening import words
from .columns import Columns
from .namings import HELPFUL, TOTAL, UNHELPFUL
from .sample import Column, reads_as

NAMINGS = {"unhelpful_votes": UNHELPFUL, "helpful_votes": HELPFUL, "total_votes": TOTAL}  # in the order to find them
_ENOUGH_ROWS = 4
_USUAL_VOTES = 20  # most reviews have fewer


def find_votes(columns: Columns, role: str, product: Column | None, helpful: Column | None) -> Column | None:
    def holds(column: Column) -> bool:
        is_in_order = role != "total_votes" or _is_total_of(column, helpful)
        return holds_counts(column) and not _is_products(column, product) and is_in_order

    naming = NAMINGS[role]
    plainly = columns.confirmed(naming, lambda each: holds(each) and each.share_read_by(parse_votes) > 1 / 2)
    if found := plainly or columns.confirmed(naming, holds):
        return columns.only(role, found)
    if role == "total_votes":
        return next(
            iter(columns.confirmed(naming, lambda column: not column.filled and column.reading.says("vote"))), None
        )
    columns.pass_over(role, naming)
    return next(iter(columns.confirmed(naming, lambda column: not column.filled and not column.reading.is_loose)), None)


def guess_helpful(columns: Columns, product: Column | None) -> Column | None:
    """Where no name fits: cells that speak of votes themselves, or else a question about numbers that could be."""
    unnamed = [each for each in columns.unnamed(HELPFUL) if holds_counts(each) and not _is_products(each, product)]
    if spelt_out := [column for column in unnamed if column.mostly(_is_spelt_out)]:
        return columns.only("helpful_votes", spelt_out)
    if suspects := [column for column in unnamed if _looks_like_votes(column) and _may_count_votes(column, product)]:
        raise columns.doubt("helpful_votes", suspects)
    return None


def check_for_unhelpful(columns: Columns, helpful: Column) -> None:
    """Ask about counts that are named like the helpful votes, but for a word that is not known."""
    own = set(words(helpful.name)) - {"count", "review", "reviews", "num", "number", "of", "total"}
    unknown = (column for column in columns.unnamed(HELPFUL, UNHELPFUL) if column.reading.is_loose)
    if suspects := [each for each in unknown if own & set(words(each.name)) and each.numbers and holds_counts(each)]:
        raise columns.doubt("unhelpful_votes", suspects)


def holds_counts(column: Column) -> bool:
    """A ratio is no count, even where most of it is 0 or 1."""
    is_ratio = any(0 < number < 1 for number in column.numbers)
    has_digits = any(character.isdigit() for cell in column.counts for character in cell)
    return not is_ratio and (has_digits or column.holds_prose) and column.share_read_by(parse_votes) > 0


def _is_products(column: Column, product: Column | None) -> bool:
    """Such as a film's number of votes, on each of its reviews."""
    is_large = min(column.numbers, default=0) > _USUAL_VOTES and len(column.numbers) > 1
    return column.is_the_products or (is_large and column.repeats_within(product) >= _ENOUGH_ROWS)


def _is_total_of(total: Column, helpful: Column | None) -> bool:
    """Where the name leaves it open: never less than the helpful votes, and for a bare "total", sometimes the same."""
    if total.reading.says("denominator") or len(total.reading.meanings & {"total", "vote", "feedback", "helpful"}) > 1:
        return True
    pairs = zip(total.cells, helpful.cells, strict=True) if helpful else ()
    margins = [float(all_) - float(some) for all_, some in pairs if all_.isdecimal() and some.isdecimal()]
    is_in_order = sum(margin >= 0 for margin in margins) >= 0.9 * len(margins)
    return is_in_order and (total.reading.says("vote") or 0 in margins)


def _is_spelt_out(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and 5 < len(cell) < 80 and reads_as(parse_votes, cell)


def _may_count_votes(column: Column, product: Column | None) -> bool:
    """Not comments, nor a reviewer's or a product's reviews."""
    is_unexplained = column.reading.is_loose or not column.reading.says("review comment feedback")
    return is_unexplained and not column.reading.says("user") and column.repeats_within(product) < _ENOUGH_ROWS


def _looks_like_votes(column: Column) -> bool:
    """Whole numbers, mostly small, that start at none."""
    numbers = column.numbers
    if len(numbers) < max(0.9 * len(column.counts), 2) or column.counts_rows or not all(map(float.is_integer, numbers)):
        return False
    is_small = column.mostly(lambda cell: not cell.isdecimal() or float(cell) < _USUAL_VOTES)
    has_none = 0 in numbers or column.filled < len(column.cells) or max(numbers) > _USUAL_VOTES
    return is_small and has_none and 0 <= min(numbers) <= 1 < max(numbers)
