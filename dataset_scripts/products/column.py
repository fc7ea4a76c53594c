"""The review table's column of metadata, in which thousands of rows may repeat one product."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..flattening import Fields, Flattener
from ..markup import plain_text
from ..schema import METADATA, SCHEMA

FLATTENER = Flattener(plain_text)
# Past either, each value of a table's metadata is held once.
_TABLE_BYTES, _ROW_BYTES = 1 << 27, 1 << 14
_FEW_ROWS = 256  # whose metadata is small in all, however long each one's
_SHARED_TEXT = pa.dictionary(pa.int32(), pa.large_string())


def to_arrow(products: Iterable[Fields]) -> pa.Array:
    return pa.array(products, METADATA)


def sizes(metadata: pa.Array) -> np.ndarray:
    """Each row's bytes."""
    lengths = sum(pc.binary_length(part).fill_null(0).to_numpy() for part in metadata.flatten().flatten())
    return np.diff(np.append(0, np.cumsum(lengths, dtype=np.int64))[_offsets(metadata)])


def distinct_metadata(metadata: pa.Array | pa.ChunkedArray) -> tuple[list[Fields], np.ndarray]:
    """The distinct lists of fields in a metadata column, and which of them each row has."""
    numbers: dict[tuple[tuple[str, str], ...], int] = {}
    index = [np.zeros(0, np.int64)]
    for chunk in metadata.chunks if isinstance(metadata, pa.ChunkedArray) else [metadata]:
        parts = (getattr(part, "indices", part).cast(pa.string()) for part in chunk.flatten().flatten())
        fields = pc.binary_join_element_wise(*parts, "\x1f", null_handling="replace")
        first, codes = first_of_each(pc.binary_join(pa.ListArray.from_arrays(_offsets(chunk), fields), "\x1e"))
        distinct = [
            tuple((f["key"] or "", f["value"] or "") for f in row or ()) for row in chunk.take(first).to_pylist()
        ]
        index.append(np.array([numbers.setdefault(row, len(numbers)) for row in distinct], np.int64)[codes])
    return [list(row) for row in numbers], np.concatenate(index)


def first_of_each(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct value first stands, and which of those values each cell has."""
    codes = cells.dictionary_encode(null_encoding="encode").indices.to_numpy()
    return np.unique(codes, return_index=True)[1], codes


def gather(batches: Iterable[pa.RecordBatch]) -> pa.Table:
    """One review table. Where its metadata is large, the keys and values are dictionary-encoded, and so held once."""
    held: list[pa.RecordBatch] = []
    encoded: list[tuple[np.ndarray, list[np.ndarray]]] = []
    numbers: dict[str, int] = {}
    size = 0
    for batch in batches:
        held.append(batch)
        size += (added := batch["metadata"].nbytes)
        if encoded or size > _TABLE_BYTES or added > _ROW_BYTES * max(len(batch), _FEW_ROWS):
            for at in range(len(encoded), len(held)):
                encoded.append(_encoded(held[at]["metadata"], numbers))
                held[at] = _with_metadata(held[at], pa.nulls(len(held[at])))
    texts = pa.array(list(numbers), _SHARED_TEXT.value_type)
    for at, (offsets, codes) in enumerate(encoded):
        parts = [pa.DictionaryArray.from_arrays(each, texts) for each in codes]
        held[at] = _with_metadata(
            held[at], pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(parts, ["key", "value"]))
        )
    return pa.Table.from_batches(held) if held else SCHEMA.empty_table()


def _encoded(metadata: pa.Array, numbers: dict[str, int]) -> tuple[np.ndarray, list[np.ndarray]]:
    codes = []
    for part in metadata.flatten().flatten():
        distinct = part.dictionary_encode()
        known = [numbers.setdefault(text, len(numbers)) for text in distinct.dictionary.to_pylist()]
        codes.append(np.array(known, np.int32)[distinct.indices.to_numpy()])
    return _offsets(metadata), codes


def _with_metadata(batch: pa.RecordBatch, metadata: pa.Array) -> pa.RecordBatch:
    return batch.set_column(batch.schema.get_field_index("metadata"), "metadata", metadata)


def _offsets(lists: pa.Array) -> np.ndarray:
    return np.append(0, lists.value_lengths().fill_null(0).to_numpy().cumsum()).astype(np.int32)
