"""XML, read as the JSON that it would be."""

from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from ...errors import InputError
from ...flattening import NESTING, too_deep
from ...limits import located
from ..base import Table
from ..files import TextFile
from .documents import TOO_LARGE, Locate, fits_in_memory, table_of


def open_xml(file: TextFile, locate: Locate) -> Table:
    if not fits_in_memory(file.file, b"<<=="):  # an element or attribute takes twice the memory of a JSON value
        raise InputError(f"{file.name}: {TOO_LARGE}.")
    parser = XMLParser()  # it refuses entities, which could expand without end or read other files
    try:
        for number, piece in enumerate(file.pieces()):
            parser.feed(piece if number else piece.lstrip())
        root = parser.close()
    except ParseError as error:
        raise InputError(f"{file.name}: truncated or invalid XML ({error}).") from error
    except DefusedXmlException as error:
        raise InputError(f"{file.name}: the XML declares entities, which are not read.") from error
    with located(file.name):
        document = _value(root, 0)
    return table_of(file.name, lambda: [document], locate)


def _value(element: Element, depth: int) -> Any:
    """Attributes and children become fields. Text that stands beside them is the field `value`."""
    if depth > NESTING:
        raise too_deep()
    record: dict[str, Any] = {_local(name): value for name, value in element.attrib.items()}
    if not len(element) or any(map(_is_text, (element.text, *(child.tail for child in element)))):
        text = _inner_text(element, depth).strip() or None
        return (record | {"value": text} if text else record) if record else text
    children = defaultdict(list)
    for child in element:
        named = child.get("name") if _local(child.tag) in ("field", "column") else None  # a database's dump
        children[named or _local(child.tag)].append(child.text if named else _value(child, depth + 1))
    for name, values in children.items():
        is_plural = _local(element.tag).lower() in (f"{name.lower()}{ending}" for ending in ("s", "es", "en", "list"))
        record[name] = values if len(values) > 1 or (is_plural and isinstance(values[0], dict)) else values[0]
    return record


def _inner_text(element: Element, depth: int) -> str:
    """Text with markup in it, such as `Good<br/>and cheap`."""
    if depth > NESTING:
        raise too_deep()
    parts = (
        "\n" * (_local(child.tag) in ("br", "p", "li")) + _inner_text(child, depth + 1) + (child.tail or "")
        for child in element
    )
    return (element.text or "") + "".join(parts)


def _is_text(text: str | None) -> bool:
    return bool(text and not text.isspace())


def _local(name: str) -> str:
    return name.rpartition("}")[2]
