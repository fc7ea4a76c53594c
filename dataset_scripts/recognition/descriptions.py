"""Finds the columns of a file of reviews that describe the product."""

from collections.abc import Mapping, Sequence

from ..flattening import PRODUCT_PREFIXES, field_key, is_descriptive, squashed
from ..options import METADATA_ROLE
from .columns import Columns
from .namings import PRODUCT_FACT, REVIEWER
from .sample import Column

WHOLE_PRODUCT = set(
    "metadata product products productmetadata productinfo productdetails productdata itemreviewed business".split()
)
# These describe the product although they have no prefix.
PRODUCT_FIELDS = set(
    "brand brandname manufacturer vendor store category categories maincategory maincat primarycategory "
    "primarycategories secondarycategory description subhead feature features details ingredients price "
    "priceusd material salesrank attributes hours".split()
)
_YELP_FIELDS = set("name address fulladdress city state postalcode neighborhood neighborhoods".split())
_ASPECTS = {"price", "ingredients", "features", "material", "description"}
_ABOUT_PRODUCT = ("product_id", "category")


def find_descriptions(
    columns: Columns, roles: Mapping[str, Sequence[Column]], nested: Sequence[str], from_yelp: bool
) -> dict[str, str]:
    """Each such column, with its key in the metadata."""
    if METADATA_ROLE in columns.chosen:
        return {column.name: field_key(column.name) for column in columns.named(METADATA_ROLE)}
    if METADATA_ROLE in columns.all and "product_id" in columns.all:
        return {METADATA_ROLE: METADATA_ROLE}  # a review table, whose category is no field
    bare = PRODUCT_FIELDS | WHOLE_PRODUCT | (_YELP_FIELDS if from_yelp else set())
    if "title" not in columns.chosen or roles.get("title"):
        bare |= {"title"}  # where it is not the review's
    if any(map(_names_the_reviewer, columns.all.values())) and not _name_is_each_reviews(columns, roles):
        bare |= {"name"}  # otherwise it may be the reviewer's
    of_review = [each.name for role, chosen in roles.items() if role not in _ABOUT_PRODUCT for each in chosen]
    # A nested column is read whole, as its keys may differ from row to row; so none of it may be the review's.
    left_out = {*nested, *of_review, *(name.split(".")[0] for name in of_review if not _is_prefixed(name))}
    return {
        name: field_key(name)
        for name, column in columns.all.items()
        if name not in left_out
        and (squashed(name.split(".")[0]) in bare or _is_prefixed(name) or PRODUCT_FACT.fit(column.reading))
        and is_descriptive(name)
        and not _is_aspect_rating(column)
    }


def _names_the_reviewer(column: Column) -> bool:
    return bool(REVIEWER.fit(column.reading)) and not column.numbers


def _name_is_each_reviews(columns: Columns, roles: Mapping[str, Sequence[Column]]) -> bool:
    name, product = columns.all.get("name"), next(iter(roles.get("product_id", ())), None)
    return name is not None and len(name.counts) == name.filled > 2 and (not product or name.varies_within(product))


def _is_prefixed(name: str) -> bool:
    return squashed(name).startswith(PRODUCT_PREFIXES)


def _is_aspect_rating(column: Column) -> bool:
    """Some sites let a reviewer give stars for "price" or "ingredients", which is no fact about the product."""
    if column.reading.says("aspect") and column.numbers:
        return True
    is_aspect = squashed(column.name) in _ASPECTS or column.reading.meanings == {"fact"}
    return is_aspect and len(column.numbers) == len(column.counts) > 0 and column.numbers <= {1, 2, 3, 4, 5}
