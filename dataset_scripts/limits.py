"""The most that the readers accept. Each is far above real data, and past it a file is refused quickly.

Those on a product are in flattening.py.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from .errors import InputError
from .flattening import OverLimit

ROW_CHARACTERS = 1 << 24
REVIEW_CHARACTERS = 1_000_000
COLUMNS = 16_384
DOCUMENT_BYTES, DOCUMENT_VALUES = 1 << 28, 10_000_000  # of JSON or XML that must be parsed whole
UNPACKED_BYTES = 1 << 30  # of a workbook, or of a Parquet file in an archive
WORKBOOK_CELLS = 20_000_000  # from a sheet's first corner to its last, empty cells included


@contextmanager
def located(place: str) -> Iterator[None]:
    """Give an OverLimit its file and row."""
    try:
        yield
    except OverLimit as error:
        raise InputError(f"{place}: {error}.") from error
