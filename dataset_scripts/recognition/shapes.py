"""The shapes in which a document holds many records."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from .headers import names_the_text, review_header_score
from .names import read_name

Items = Iterator[tuple[str | None, Any]]  # each with the key that it stands under, if any
Shape = Callable[[Any], Items]
_COMPARED = 20


def listed(value: Any) -> Items:
    """A lone record may stand for a list of one, as it does in XML."""
    for item in value if isinstance(value, list) else [value] if value else ():
        yield from listed(item) if isinstance(item, list) else [(None, item)]


def keyed(value: Any) -> Items:
    """`{"r1": {...}, "r2": {...}}`"""
    yield from value.items() if isinstance(value, dict) else ()


def by_column(value: Any) -> Items:
    """`{"text": [...], "rating": [...]}`, or pandas' default, in which each column is keyed by row."""
    columns = {name: dict(enumerate(cells)) if isinstance(cells, list) else cells for name, cells in keyed(value)}
    columns = {name: cells for name, cells in columns.items() if isinstance(cells, dict)}
    for row in dict.fromkeys(row for cells in columns.values() for row in cells):
        yield None, {name: cells.get(row) for name, cells in columns.items()}


def grid(value: Any) -> Items:
    """Lists of cells under a list of names, which is the first of them, or stands beside them as `columns`."""
    names, *rows = _grid(value) or [[]]
    for row in rows:
        yield None, dict(zip([*names, *(f"column {at + 1}" for at in range(len(names), len(row)))], row, strict=False))


def shape_of(values: Sequence[Any]) -> Shape | None:
    """The shape of the values that stand at one place in a document, or None if each is a single record."""
    first = values[0] if values else None
    if _grid(first):
        return grid
    if any(isinstance(value, list) for value in values):
        return listed
    if not isinstance(first, dict) or not first:
        return None
    if _is_by_column(first):
        return by_column
    has_fixed_keys = len(values) > 1 and isinstance(values[1], dict) and first.keys() == values[1].keys()
    return (
        keyed if (_are_ids(first) and _are_alike(first)) or (not has_fixed_keys and _holds_namesakes(first)) else None
    )


def are_similar(one: Any, other: Any) -> bool:
    """Whether two records have mostly the same keys."""
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return type(one) is type(other)
    return 2 * len(one.keys() & other.keys()) > len(one.keys() | other.keys())


def _grid(value: Any) -> list[list[Any]] | None:
    if isinstance(value, dict) and isinstance(names := value.get("columns"), list):
        rows = value.get("data", value.get("rows"))
        value = [names, *rows] if isinstance(rows, list) else None
    if not (isinstance(value, list) and len(value) > 1 and all(isinstance(row, list) for row in value)):
        return None
    return value if all(isinstance(name, str) for name in value[0]) and review_header_score(value[0]) else None


def _is_by_column(value: dict[str, Any]) -> bool:
    columns = list(value.values())
    if all(isinstance(cells, dict) and cells.keys() == columns[0].keys() for cells in columns):
        rows = list(islice(columns[0], _COMPARED))
        is_named = any(map(names_the_text, value)) and not any(map(names_the_text, rows))
        columns = (
            [list(cells.values()) for cells in columns] if is_named or (_are_ids(rows) and not _are_ids(value)) else []
        )
        return any(cells and not isinstance(cells[0], dict | list) for cells in columns)
    if len(columns) < 2 or not all(
        isinstance(cells, list) and cells and len(cells) == len(columns[0]) for cells in columns
    ):
        return False
    kinds = {type(cells[0]) for cells in columns}
    return not kinds <= {dict, list} and (len(kinds) > 1 or any(map(names_the_text, value)))


def _are_ids(keys: Any) -> bool:
    return all(any(map(str.isdigit, key)) for key in islice(keys, _COMPARED))


def _are_alike(value: dict[str, Any]) -> bool:
    return len({type(item) for item in islice(value.values(), _COMPARED) if item}) == 1


def _holds_namesakes(value: dict[str, Any]) -> bool:
    """Records of one kind, or lists of them, under keys such as products' names."""
    items = [item for item in islice(value.values(), _COMPARED) if item]
    if len(items) < 2 or not all(isinstance(item, dict | list) for item in items) or not _are_alike(value):
        return False
    first, *others = (item[0] if isinstance(item, list) else item for item in items)
    are_fields = 2 * sum(not read_name(key).is_loose for key in islice(value, _COMPARED)) > len(items)
    holds_lists_of_records = isinstance(items[0], list) and isinstance(first, dict)
    return all(are_similar(first, other) for other in others) and (holds_lists_of_records or not are_fields)
