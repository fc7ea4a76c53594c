"""Finds the reviews wherever they are in a document. They are the records that hold the prose, and their
parents are the product."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from ..notices import notify
from ..tables.base import Record, RecordRows
from ..tables.formats.documents import SURVEYED, Extract
from . import namings
from .columns import Columns
from .headers import names_the_text, product_header_score
from .names import read_name
from .sample import nested_names
from .shapes import Shape, are_similar, keyed, listed, shape_of

Path = tuple[str | Shape, ...]  # a step is a key, or a shape whose items are each visited
_MOST_PLACES = 300
# What each clue adds to, or takes from, a place's likeness to reviews
_SIGNS = {namings.RATING: 1.5, namings.HELPFUL: 1, namings.DATE: 0.5, namings.REVIEWER: 0.5}
_NAMED_AS_REVIEWS, _UNDER_A_REVIEW = 3, 4
_WRAPPERS = ("node", "_source")
_PAGE_OR_GROUP = re.compile(
    r"(?:page|p|batch|part)[ _-]?\d+|.*reviews|positive|negative|neutral|critical", re.IGNORECASE
)


@dataclass
class _Place:
    """Somewhere in a document that has records, with some of them."""

    path: Path
    records: list[Record]
    parent: "_Place | None"
    are_texts: bool = False

    @property
    def key(self) -> str:
        """The nearest key above the records that says anything, as `reviews` does in `reviews.data`."""
        keys = [step for step in self.path[len(self.parent.path) if self.parent else 0 :] if isinstance(step, str)]
        return next((key for key in reversed(keys) if read_name(key).says("review comment feedback reply")), "")

    @cached_property
    def columns(self) -> Columns:
        rows = RecordRows(range(len(self.records)), self.records)
        names = list(dict.fromkeys(key for record in self.records for key in record))[:_MOST_PLACES]
        # The fields of an inner list are its own records', not these.
        inner = nested_names([rows], names, enters=lambda values: not shape_of([each for each in values if each]))
        return Columns("", names + inner, [rows], {})

    @cached_property
    def has_named_text(self) -> bool:
        named = (
            self.columns.confirmed(naming, lambda each: each.holds_words)
            for naming in (namings.TEXT, namings.TEXT_PART)
        )
        return not self.are_texts and any(
            not each.reading.says("description") or each.reading.says("review") for found in named for each in found
        )

    @cached_property
    def signs(self) -> float:
        """Of a review, besides its text."""
        return sum(weight for naming, weight in _SIGNS.items() if any(self.columns.proposed(naming)))

    @cached_property
    def likeness(self) -> float:
        """How much these records are like reviews; 0 if they have no text."""
        is_named = bool(namings.REVIEW_LIST.fit(read_name(self.key)))
        has_prose = any(column.holds_prose for column in self.columns.unnamed(namings.ANY_TEXT))
        if not (self.has_named_text or has_prose or (is_named and any(each.holds_words for each in self.columns.free))):
            return 0
        naming = _NAMED_AS_REVIEWS if is_named else read_name(self.key).says("comment feedback")
        likeness = 1 + self.has_named_text + self.signs + naming
        if self.parent and self.parent.is_a_review and not (is_named and len(self.path) <= len(self.parent.path) + 2):
            return max(likeness - _UNDER_A_REVIEW, 1 / 2)
        return likeness

    @property
    def is_a_review(self) -> bool:
        """What lies under one is its replies, or its author's other reviews. A wrapper has a "message" too."""
        is_alone = not self.path and len(self.records) == 1
        return self.has_named_text and self.signs >= (_SIGNS[namings.RATING] if is_alone else 1)


def locate_reviews(source: str, documents: Sequence[Any]) -> Extract | None:
    places = _survey(documents)
    if not places or (len(places) == 1 and not places[0].path and not places[0].are_texts):
        return None
    best = max(places, key=lambda place: (place.likeness, bool(place.key), len(place.records), len(place.path)))
    if not best.likeness:  # the question about its columns is then the most useful one
        best = max(places, key=lambda place: len(place.records) * len(place.records[0]))
    if not best.path and not best.are_texts:
        return None
    # Reviews may be in several lists side by side, such as the favourable and the critical.
    paths = [place.path for place in places if place is best or _is_twin(place, best)]
    keys = (".".join(step for step in path if isinstance(step, str)) for path in paths)
    if where := " and ".join(filter(None, keys)):
        notify(source, f"the reviews are under {where}.", level=logging.INFO)
    is_alone = len(documents) == 1
    return lambda document: (review for path in paths for review in _reviews(document, path, {}, is_alone))


def locate_products(source: str, documents: Sequence[Any]) -> Extract | None:
    """The outermost records with the most that a product has."""
    places = [place for place in _survey(documents) if not place.are_texts]
    if not places or (len(documents) > 1 and not places[0].path and product_header_score(list(places[0].records[0]))):
        return None
    best = max(places, key=lambda place: product_header_score(list(place.records[0])))
    return (lambda document: _products(document, best.path)) if best.path else None


def _survey(documents: Sequence[Any]) -> list[_Place]:
    return list(islice(_places(documents, (), None), _MOST_PLACES))


def _places(values: Sequence[Any], path: Path, parent: _Place | None) -> Iterator[_Place]:
    if not (values := [value for value in values if value]):
        return
    if shape := shape_of(values) if path or isinstance(values[0], dict) or len(values) == 1 else None:
        each = SURVEYED // len(values) + 1
        yield from _places([item for value in values for _, item in islice(shape(value), each)], (*path, shape), parent)
        return
    records = [value for value in values if isinstance(value, dict)]
    if not path or not isinstance(path[-1], str):
        texts = [{"text": value} for value in values if isinstance(value, str)]
        if records or texts:
            yield (parent := _Place(path, list(map(_unwrapped, records)) or texts, parent, are_texts=not records))
    for key in dict.fromkeys(
        key for record in records for key, value in record.items() if isinstance(value, dict | list)
    ):
        yield from _places([record.get(key) for record in records], (*path, key), parent)


def _is_twin(place: _Place, best: _Place) -> bool:
    is_beside = len(place.path) == len(best.path) > 1 and place.path[:-2] == best.path[:-2] and place.path[-1] is listed
    return (
        is_beside
        and not place.are_texts
        and place.likeness >= best.likeness - 1
        and are_similar(place.records[0], best.records[0])
    )


def _reviews(value: Any, path: Path, inherited: Record, is_alone: bool) -> Iterator[Any]:
    """The records at the end of a path, each with the fields of those that it lies in."""
    if not path:
        record = {"text": value} if isinstance(value, str) else _unwrapped(value)
        yield (
            record | {name: cell for name, cell in inherited.items() if name not in record}
            if isinstance(record, dict)
            else record
        )
    elif isinstance(step := path[0], str):
        if isinstance(value, dict) and value.get(step):
            yield from _reviews(value[step], path[1:], _inherit(inherited, value, step, is_alone), is_alone)
    else:
        for key, item in step(value):
            if key is None or _PAGE_OR_GROUP.fullmatch(key):
                yield from _reviews(item, path[1:], inherited, False)
            else:
                yield from _reviews(item, path[1:], inherited | {"product.id" if path[1:] else "review_id": key}, False)


def _unwrapped(record: Any) -> Any:
    """GraphQL and Elasticsearch wrap each record in another."""
    for key in _WRAPPERS if isinstance(record, dict) else ():
        if isinstance(record.get(key), dict):
            return {name: cell for name, cell in record.items() if name != key} | record[key]
    return record


def _inherit(inherited: Record, parent: Record, branch: str, is_alone: bool) -> Record:
    """A parent is the product, or holds it beside the reviews, or is their author, or is only a wrapper."""
    fields = {key: value for key, value in parent.items() if key != branch and not _holds_records(value)}
    for key, value in fields.items():
        name = read_name(key)
        if isinstance(value, dict) and name.says("product thing") and not name.says("review count rating"):
            return inherited | _prefixed("product", value)
    names = [read_name(key) for key, value in fields.items() if value not in (None, "")]
    if any(namings.PRODUCT_ID.fit(name) and name.says("product thing sku handle page") for name in names):
        return inherited | _prefixed("product", fields)
    if any(name.says("user") and name.says("id name") for name in names):
        return inherited | _prefixed("user", fields)
    is_page = any(key.lower().startswith(("pag", "cursor", "offset", "status")) for key in fields)
    if any(namings.PRODUCT_KEY.fit(name) and not (is_page and (is_alone or name.says("id"))) for name in names):
        outer = {key: cell for key, cell in inherited.items() if not key.startswith("product.")}
        own_key = {"product.id": inherited["product.id"]} if inherited.keys() - outer.keys() == {"product.id"} else {}
        return outer | own_key | _prefixed("product", fields)
    scalars = {key: value for key, value in fields.items() if not isinstance(value, dict) and not names_the_text(key)}
    return inherited if is_alone else inherited | _prefixed("outer", scalars)


def _holds_records(value: Any) -> bool:
    return value in ([], {}) or (isinstance(value, list) and isinstance(value[0], dict))


def _prefixed(prefix: str, fields: Record) -> Record:
    return {f"{prefix}.{key}": value for key, value in fields.items() if not _holds_records(value)}


def _products(value: Any, path: Path) -> Iterator[Any]:
    if not path:
        yield value
    elif isinstance(step := path[0], str):
        yield from _products(value[step], path[1:]) if isinstance(value, dict) and step in value else ()
    else:
        for key, item in step(value):
            yield from _products(
                {"id": key} | item if step is keyed and not path[1:] and isinstance(item, dict) else item, path[1:]
            )
