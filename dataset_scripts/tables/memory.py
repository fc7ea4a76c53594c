"""Tables that a program holds: DataFrames, Datasets, batches of columns and lists."""

from collections.abc import Callable, Iterable, Mapping, Sized
from typing import Any

import pyarrow as pa

from ..errors import InputError
from ..flattening import encodable, is_missing
from .arrow import ArrowTable
from .base import Table, cell_text
from .header import distinct_names
from .records import ListTable

IN_MEMORY = "the "  # how such a table's name starts, as in "the DataFrame"


def open_in_memory(source: Any, text_key: Callable[[list[str]], str]) -> Table:
    if is_table(source):
        return ArrowTable.of(f"{IN_MEMORY}{type(source).__name__}", as_arrow(source))
    if is_batch(source):
        names = list(source)
        source = [dict(zip(names, row, strict=True)) for row in zip(*map(as_list, source.values()), strict=True)]
    if not isinstance(source, Iterable) or isinstance(source, Mapping | bytes):
        raise InputError(
            f"Expected a file, a DataFrame, a Dataset or a list of reviews, not a {type(source).__name__}."
        )
    records = _records(as_list(source), text_key)
    return ListTable(f"{IN_MEMORY}list", lambda: records, "item")


def is_table(source: Any) -> bool:
    """Arrow's, a DataFrame of pandas or Polars, or a Dataset. Their libraries are too slow to import for asking."""
    kind = type(source)
    return any(hasattr(kind, name) for name in ("iterrows", "collect_schema", "column_names"))


def is_batch(source: Any) -> bool:
    """Columns of one length by name, as `Dataset.map(batched=True)` gives."""
    if not isinstance(source, Mapping) or not source:
        return False
    columns = list(source.values())
    are_lists = all(isinstance(each, Sized) and not isinstance(each, str | bytes | Mapping) for each in columns)
    return are_lists and len(set(map(len, columns))) == 1


def as_arrow(table: Any) -> pa.Table:
    if isinstance(table, pa.Table | pa.RecordBatch):
        return pa.table(table)
    if hasattr(type(table), "iterrows"):
        return _from_pandas(table)
    if hasattr(table, "collect_schema"):
        return table.lazy().collect().to_arrow()
    if isinstance(table, Sized):
        return table.with_format("arrow")[:]  # type: ignore[attr-defined]
    parts = list(table.with_format("arrow").iter(1_000))  # an IterableDataset
    return (
        pa.concat_tables(parts, promote_options="permissive") if parts else pa.table({"text": pa.array([], "string")})
    )


def as_list(items: Iterable[Any]) -> list[Any]:
    return items.to_pylist() if isinstance(items, pa.Array | pa.ChunkedArray) else list(items)


def _from_pandas(frame: Any) -> pa.Table:
    """A column of mixed types becomes text; a named index is a column too."""
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    columns = []
    for _, cells in frame.items():  # noqa: PERF102 - a DataFrame's `values` is not its columns
        try:
            columns.append(pa.array(cells, from_pandas=True))
        except (pa.ArrowException, OverflowError, UnicodeError):
            columns.append(pa.array((text and encodable(text) for text in map(cell_text, cells)), pa.string()))
    return pa.table(columns, distinct_names(list(map(str, frame.columns))))


def _records(items: list[Any], text_key: Callable[[list[str]], str]) -> list[Any]:
    """A bare text, or a missing one, takes the key that the dictionaries beside it have for theirs."""
    records = list(map(_record, items))
    keys = dict.fromkeys(key for record in records[:100] if isinstance(record, dict) for key in record)
    key = text_key(list(keys))
    return [{key: each} if isinstance(each, str) or is_missing(each) else each for each in records]


def _record(item: Any) -> Any:
    if type(item) is dict and all(type(key) is str for key in item):
        return item
    if hasattr(item, "_asdict"):  # a named tuple, as from `itertuples`
        return item._asdict()
    return {str(key): value for key, value in item.items()} if hasattr(item, "items") else item
