"""The most that the readers accept. Each is far above real data, and past it a file is refused quickly."""

from collections.abc import Iterator
from contextlib import contextmanager

from .errors import InputError

ROW_CHARACTERS = 1 << 24
METADATA_KEYS = 1_000
NESTING = 32
COLUMNS = 16_384
WHOLE_FILE_BYTES = 1 << 30  # once unpacked, of a file that cannot be streamed: a workbook, or one JSON document
WORKBOOK_CELLS = 50_000_000  # from a sheet's first corner to its last, empty cells included


class OverLimit(InputError):
    """Raised where the file and row are not known, for `located` to add them."""


@contextmanager
def located(place: str) -> Iterator[None]:
    try:
        yield
    except OverLimit as error:
        raise InputError(f"{place}: {error}.") from error


def too_deep() -> OverLimit:
    return OverLimit(f"it is nested more than {NESTING} levels deep")
