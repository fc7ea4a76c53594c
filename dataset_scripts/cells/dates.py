"""Reads dates as people and programs write them."""

import datetime
import re
from collections.abc import Callable, Iterable

import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from ..errors import InputError, Remedy
from .parsing import NotOfThisKind

_EPOCH, _SPREADSHEET_EPOCH = datetime.date(1970, 1, 1), datetime.date(1899, 12, 30)
_NUMERIC = re.compile(r"(\d{1,2})([/.\- ])\s?(\d{1,2})(?:\2|, )\s?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[年년.] ?(\d\d?) ?[月월.] ?(\d\d?)")
_DAY_MONTH_YEAR = re.compile(r"(?<!\d)(\d\d?)(?:\.|er|º)? (?:de )?([^\W\d]{3,})\.?,? (?:de )?(\d{4})")
_MONTHS = (  # how each starts, in German, French, Spanish, Italian, Portuguese, Dutch, Polish, Turkish and Russian
    "jan jän ene gen sty oca янв",
    "feb fév fev lut şub фев",
    "mar mär maa mrt мар",
    "apr avr abr kwi nis апр",
    "may mai mag mei maj мая май",
    "jun juin giu cze haz июн",
    "jul juil lug lip tem июл",
    "aug aoû ago sie ağu авг",
    "sep set wrz eyl сен",
    "oct okt ott out paź eki окт",
    "nov lis kas ноя",
    "dec dez déc dic gru ara дек",
)
_SECONDS_PER_DAY = 86_400
_UNUSED = Remedy("columns", "--column date=COLUMN names other dates; --column date= leaves them unused.", "date")
_ORDER = Remedy("day_first", "Pass --day-first or --month-first.")


def without_times(cells: pa.Array) -> pa.Array:
    """The same dates as far fewer distinct cells. Only the common forms are shortened."""
    for digits, per_second in (("9,10", 1), ("12,13", 1000)):
        if pc.all(pc.match_substring_regex(cells, rf"^\d{{{digits}}}$")).as_py():
            days = pc.divide(cells.cast(pa.int64()), per_second * _SECONDS_PER_DAY)
            return days.cast(pa.int32()).cast(pa.date32()).cast(pa.string())
    has_time = pc.match_substring_regex(cells, r"^\d{4}-\d\d-\d\d[T ]")
    return pc.if_else(has_time, pc.utf8_slice_codeunits(cells, 0, 10), cells)


def parse_date(cell: str, day_first: Callable[[], bool | None] = lambda: None) -> datetime.date:
    """`day_first` is asked only about such as 01/02/2024, and answers None when nobody can tell."""
    try:
        if re.fullmatch(r"\d+(?:\.\d+)?", cell):
            return _from_number(float(cell))
        if re.fullmatch(r"\d{4}-\d\d-\d\d", cell):  # most cells, and dateutil is slow
            return datetime.date.fromisoformat(cell)
        if not (numeric := _NUMERIC.match(cell)):
            return _from_words(cell)
        first, second = int(numeric[1]), int(numeric[3])
        order = True if first == second else day_first()
        if order is not None:
            year = parser.parserinfo().convertyear(int(numeric[4]))
            return datetime.date(year, second, first) if order else datetime.date(year, first, second)
    except (ValueError, OverflowError) as error:
        raise NotOfThisKind(f"{cell[:40]!r} is not a date", _UNUSED) from error
    raise InputError(f"the date {cell} is ambiguous", _ORDER)


def day_comes_first(columns: Iterable[pa.Array]) -> bool | None:
    """What the first date with a day past the 12th says about the order of the rest. Failing that, dots say so."""
    is_dotted = False
    for cells in columns:
        for cell in cells.drop_null().unique().to_pylist():
            if numeric := _NUMERIC.match(cell.strip()):
                if max(int(numeric[1]), int(numeric[3])) > len(_MONTHS):
                    return int(numeric[1]) > len(_MONTHS)
                is_dotted |= numeric[2] == "."
    return is_dotted or None


def _from_number(number: float) -> datetime.date:
    if 19_000_101 <= number <= 21_001_231:
        return datetime.date.fromisoformat(f"{number:.0f}")
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + datetime.timedelta(int(number))
    if number < 1e8:
        raise ValueError(number)
    while number >= 1e11:  # milliseconds, or finer
        number /= 1000
    return _EPOCH + datetime.timedelta(number // _SECONDS_PER_DAY)


def _from_words(cell: str) -> datetime.date:
    if parts := _YEAR_FIRST.search(cell):
        return datetime.date(*map(int, parts.groups()))
    if parts := _DAY_MONTH_YEAR.search(cell.lower()):
        for month, starts in enumerate(_MONTHS, 1):
            if parts[2].startswith(tuple(starts.split())):
                return datetime.date(int(parts[3]), month, int(parts[1]))
    cell = re.sub(r"^(?:Reviewed|Posted|Published|Written|Updated)(?: in .*)?(?: on|:)? |^on ", "", cell)
    if not re.search(r"\d{4}|\d\W+[A-Za-z]{3,}\W+\d\d|[A-Za-z]{3,}\W+\d+\W+\d\d", cell):
        raise ValueError(cell)  # without a year, dateutil would supply today's
    return parser.parse(cell, ignoretz=True, default=datetime.datetime(2000, 1, 1)).date()
