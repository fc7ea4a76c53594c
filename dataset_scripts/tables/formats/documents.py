"""What JSON and XML share: the records may lie anywhere in a document, which is parsed whole."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import Any

from ...limits import DOCUMENT_BYTES, DOCUMENT_VALUES
from ..base import Table
from ..files import File
from ..records import ListTable

SURVEYED = 200
Extract = Callable[[Any], Iterable[Any]]  # a document's records
# From a file's name and its first documents; None where the documents are the records.
Locate = Callable[[str, Sequence[Any]], Extract | None]
TOO_LARGE = (
    f"over the limit of {DOCUMENT_BYTES:,} bytes or {DOCUMENT_VALUES:,} values for a document that must be read "
    "whole. JSON Lines, a plain JSON array, CSV and Parquet have no limit"
)


def table_of(name: str, documents: Callable[[], Iterable[Any]], locate: Locate) -> Table:
    if extract := locate(name, list(islice(documents(), SURVEYED))):
        return extracted(name, documents, extract)
    return ListTable(name, documents, "record")


def extracted(name: str, documents: Callable[[], Iterable[Any]], extract: Extract) -> Table:
    return ListTable(name, lambda: chain.from_iterable(map(extract, documents())), "record")


def fits_in_memory(file: File, marks: bytes) -> bool:
    """Each value has one of the `marks` before it. Small values take far more memory than their text."""
    size = values = 0
    for block in file.blocks():
        size, values = size + len(block), values + sum(map(block.count, marks))
        if size > DOCUMENT_BYTES or values > DOCUMENT_VALUES:
            return False
    return True
