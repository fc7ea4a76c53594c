"""Turns a product, in any shape that it is exported in, into a flat list of keys and values.

This file imports nothing but the standard library, so that it can travel with a checkpoint.
"""

import ast
import datetime
import json
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

Fields = list[tuple[str, str]]

METADATA_KEYS, METADATA_CHARACTERS = 1_000, 1_000_000
NESTING = 32
LITERAL_CHARACTERS = 1 << 22  # Python's parser takes hundreds of times the memory of its text

PRODUCT_PREFIXES = ("products", "product", "business", "item", "restaurant", "listing")
# A field with one of these words is about reviews or their votes, or it is a link.
_UNDESCRIPTIVE_WORDS = set(
    "review reviews reviewer rating ratings stars star vote votes helpful unhelpful helpfulness useful "
    "upvotes downvotes likes dislikes funny cool date user username customer email "
    "url urls image images imageurl imurl img video videos link picture pictures thumbnail".split()
)
_UNDESCRIPTIVE_STARTS = ("review", "helpful", "image", "averagerating", "ratingnumber", "unnamed")
_UNDESCRIPTIVE_NAMES = set(
    "related alsobuy alsoview boughttogether similaritem latitude longitude open isopen index totalscore".split()
)
_IDS = set(
    "id ids key handle slug sku skus gtin gtins ean upc isbn asin asins parentasin productparent parentid "
    "parentproductid parentsku productid productasin businessid itemid productkey listingid appid restaurantid hotelid "
    "bookid placeid clothingid productsku itemsku productcode itemcode itemnumber productnumber producthandle".split()
)
_LITERAL = re.compile(r"""\s*(?:\{\s*(?:u?['"]|\})|\[\s*(?:u?['"\[{]|\]))""")
_NOTHING = {"", "None", "nan", "NaN", "null", "NULL", "<NA>", "NaT"}
_YELPS_MARK = ("type", "business")
_ONE_FIELD = {"salesrank", "rank"}  # their inner keys are data, such as {"Books": 1520}


class OverLimit(ValueError):
    """Raised where the file and row are not known, for the caller to add them."""


class Flattener:
    """Built with markup.py's `plain_text`, which a file that travels alone cannot import."""

    def __init__(self, plain_text: Callable[[str], str]) -> None:
        self._plain_text = plain_text

    def product(self, product: Any) -> Fields:
        """The fields that describe a product, given as an object or as its name. Key and value records are kept."""
        product = _structured(product)
        if _is_list(product) and all(isinstance(item, dict) and item.keys() == {"key", "value"} for item in product):
            return self.fields((item["key"], item["value"]) for item in product)
        if isinstance(product, Mapping) and product.keys() == {"product"}:  # as XML wraps it
            product = _structured(product["product"])
        if _is_list(product) and len(product) and isinstance(product[0], Mapping):  # a review's first product
            product = product[0]
        if not isinstance(product, Mapping):
            return self.fields([("title", product)])
        described = ((field_key(str(name)), value) for name, value in product.items() if is_descriptive(str(name)))
        return [field for field in self.fields(described) if field != _YELPS_MARK]

    def fields(self, items: Iterable[tuple[Any, Any]]) -> Fields:
        """Nested objects become dotted keys, such as `hours.Monday`; a list becomes one value."""
        return limited(dict(field for key, value in items for field in self._fields(self._text(key), value)).items())

    def _fields(self, key: str, value: Any, depth: int = 1) -> Iterator[tuple[str, str]]:
        value = _in_yelps_latest_shape(key, _structured(value))
        if isinstance(value, str):  # nearly always, so it is kept quick
            text = self._text(value)
        elif depth >= NESTING:
            raise too_deep()
        elif isinstance(value, Mapping) and key.lower() not in _ONE_FIELD:
            for inner, item in value.items():
                yield from self._fields(f"{key}.{self._text(inner).strip(' :')}", item, depth + 1)
            return
        else:
            text = ", ".join(dict.fromkeys(filter(None, self._leaves(value, depth))))
        if text not in _NOTHING:
            yield key, text

    def _leaves(self, value: Any, depth: int) -> Iterator[str]:
        if depth > NESTING:
            raise too_deep()
        if isinstance(value, Mapping):
            pairs = ((key, item) for key, item in value.items() if not is_missing(item))
            yield from (f"{self._text(key)} {' '.join(self._leaves(item, depth + 1))}".strip() for key, item in pairs)
        elif _is_list(value):
            for item in value:
                yield from self._leaves(item, depth + 1)
        else:
            yield self._text(value)

    def _text(self, value: Any) -> str:
        return " ".join(self._plain_text(encodable(scalar_text(value) or "")).split())


def limited(fields: Collection[tuple[str, str]]) -> Fields:
    if len(fields) > METADATA_KEYS:
        raise OverLimit(f"a product has {len(fields):,} metadata keys, over the limit of {METADATA_KEYS:,}")
    if sum(len(key) + len(value) for key, value in fields) > METADATA_CHARACTERS:
        raise OverLimit(f"a product's metadata is over the limit of {METADATA_CHARACTERS:,} characters")
    return list(fields)


def too_deep() -> OverLimit:
    return OverLimit(f"it is nested more than {NESTING} levels deep")


def words(name: str) -> list[str]:
    """`reviewText`, `Review Text` and `review_text` all give ["review", "text"]."""
    name = re.sub(r"_[xy]$| \(repeat \d+\)$", "", name)  # pandas' mark on both sides of a merge, and ours
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def squashed(name: str) -> str:
    return "".join(words(name))


@lru_cache(maxsize=4096)
def field_key(name: str) -> str:
    """`product_title` is the key `title`."""
    name, parts = name.strip(), words(name)
    if len(parts) > 1 and parts[0] in PRODUCT_PREFIXES:
        key = name[len(parts[0]) :]
        return field_key(key[1:]) if key.startswith(".") else key.lstrip(" _-/:")
    return name


@lru_cache(maxsize=4096)
def is_descriptive(name: str) -> bool:
    """Whether a product's field says what the product is, as ids, links and review statistics do not."""
    key = field_key(name)
    outer = words(key.split(".")[0])
    return bool(outer) and not (
        {*outer, *words(key)[-1:]} & _UNDESCRIPTIVE_WORDS
        or "".join(outer).startswith(_UNDESCRIPTIVE_STARTS)
        or "".join(outer) in _UNDESCRIPTIVE_NAMES
        or key in ("@context", "@type")
        or {squashed(name), squashed(key)} & _IDS
    )


def is_missing(value: Any) -> bool:
    """None, or the NaN, NA or NaT of Python, NumPy or pandas."""
    if value is None or type(value).__name__ == "NAType":
        return True
    return not hasattr(value, "__len__") and bool(value != value)


def scalar_text(value: Any) -> str | None:
    """A single value as a person would type it: 5.0 is "5"."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return None
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def encodable(text: str) -> str:
    """Escapes can spell half of an emoji, which no file can hold. It becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parse_literal(text: str) -> Any:
    """JSON, with the NaN that Python writes, or else a Python literal. Nothing is executed."""
    try:
        return storable(json.loads(text, parse_constant=lambda _: None, strict=False))
    except RecursionError as error:
        raise too_deep() from error
    except OverLimit:
        raise
    except ValueError as error:
        invalid = error if isinstance(error, json.JSONDecodeError) else json.JSONDecodeError(str(error), text, 0)
    if len(text) > LITERAL_CHARACTERS:
        raise invalid
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the corpora have escapes such as "\/"
            literal = ast.literal_eval(text.strip())
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise invalid from None
    return storable(literal)


def storable(value: Any, depth: int = 0) -> Any:
    """A parsed value that any format can hold. An integer too long for 64 bits keeps its digits, as text."""
    if isinstance(value, str):
        return encodable(value)
    if not isinstance(value, dict | list | tuple):
        return str(value) if isinstance(value, int) and abs(value) >= 2**63 else value
    if depth >= NESTING:
        raise too_deep()
    if isinstance(value, dict):
        return {encodable(str(key)): storable(item, depth + 1) for key, item in value.items()}
    return [storable(item, depth + 1) for item in value]


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _structured(value: Any) -> Any:
    """Conversion to CSV leaves objects and lists as their literals."""
    return _parse_or_keep(value) if isinstance(value, str) and _LITERAL.match(value) else value


def _parse_or_keep(text: str) -> Any:
    with suppress(json.JSONDecodeError):
        return _parse_short(text) if len(text) < 1_000 else parse_literal(text)
    return text


_parse_short = lru_cache(maxsize=4096)(parse_literal)  # a few hundred attribute strings fill most of Yelp's file


def _in_yelps_latest_shape(key: str, value: Any) -> Any:
    """Its attributes and hours have had several. Any other value is returned as it is."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        separator = {"attributes": ": ", "hours": " "}.get(key.lower())  # 2017: ["WiFi: free"], ["Monday 11:0-2:0"]
        if separator and all(separator in item for item in value):
            return dict(item.split(separator, 1) for item in value)
    if isinstance(value, dict) and value.keys() == {"open", "close"}:  # to 2016
        return f"{value['open']}-{value['close']}"
    if isinstance(value, str) and value.startswith(("u'", "'")) and key.lower().startswith("attributes"):
        return _parse_or_keep(value)  # from 2019: "u'free'"
    return value
