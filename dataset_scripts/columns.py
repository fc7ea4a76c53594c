"""Works out which column of a table plays which role."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from . import spellings
from .errors import InputError
from .options import METADATA_ROLE
from .spellings import REVIEW_ROLES, squashed, words
from .wanted import WITHHELD

PRODUCT_KEY_ROLE = "product_key"
ROLES = (*REVIEW_ROLES, WITHHELD, METADATA_ROLE, PRODUCT_KEY_ROLE)
Chosen = Mapping[str, str | Sequence[str]]


@dataclass
class Columns:
    """The columns of the table called `source`, and those that the user chose."""

    source: str
    names: list[str]
    chosen: Chosen

    def __post_init__(self) -> None:
        if unknown := set(self.chosen) - set(ROLES):
            raise InputError(f"--column {min(unknown)}=...: no such role. The roles are: {', '.join(ROLES)}.")

    def named(self, role: str) -> list[str]:
        """The columns that the user chose for a role."""
        wanted = self.chosen.get(role, ())
        return [self.find(name, role) for name in ([wanted] if isinstance(wanted, str) else wanted) if name]

    def best(self, tiers: Sequence[str], among: Iterable[str], prefix: str = "") -> list[str]:
        """The columns in the first tier that has any."""
        forms = {name: name_forms(name, prefix) for name in among}
        for tier in tiers:
            known = set(tier.split())
            if matches := [name for name in forms if forms[name] & known]:
                exact = [name for name in matches if squashed(name) in known] or matches
                return [name for name in exact if "." not in name] or exact  # `product_id` before `product.id`
        return []

    def only(self, role: str, matches: list[str]) -> str | None:
        if len(matches) > 1:
            raise self.error(f"{' and '.join(map(repr, matches))} could each be the {role}", role)
        return matches[0] if matches else None

    def error(self, cause: str, role: str | None) -> InputError:
        listed = ", ".join(repr(name[:40]) for name in self.names[:60]) or "none"
        remedy = f"\nName it with --column {role}=COLUMN." if role else ""
        return InputError(f"{self.source}: {cause}. Its columns are: {listed}.{remedy}")

    def find(self, name: str, role: str | None = None) -> str:
        matches = [name] if name in self.names else [n for n in self.names if squashed(n) == squashed(name)]
        if len(matches) != 1:
            raise self.error(f"there is {'more than one' if matches else 'no'} column {name!r}", role)
        return matches[0]


def name_forms(name: str, prefix: str = "") -> set[str]:
    """A name as it is, and without each prefix that says only "of the review"."""
    forms = {squashed(name)}
    for _ in range(2):  # as in "customer_review_title"
        forms |= {form.removeprefix(start) for form in forms for start in (prefix, *spellings.REVIEW_PREFIXES)}
    return forms - {"", "id"} | {squashed(name)}


def find_text(columns: Columns) -> tuple[str, str]:
    """The column of review text, and the prefix that it may share with the others, as `rv_` in `rv_body`."""
    tiers = REVIEW_ROLES["text"]
    taken = {name for role in columns.chosen if role not in ("text", PRODUCT_KEY_ROLE) for name in columns.named(role)}
    free = [name for name in columns.names if name not in taken]
    matches = columns.named("text") or columns.best(tiers, free)
    matches = matches or [name for name in free if _text_prefix(name)]
    if (text := columns.only("text", matches)) is None:
        raise columns.error("no column is recognised as the review's text", "text")
    return text, "" if squashed(text) in _KNOWN_TEXT else _text_prefix(text)


def product_columns(columns: Columns, used: Mapping[str, str], from_yelp: bool) -> dict[str, str]:
    """The columns of a file of reviews that describe the product, each with its metadata key."""
    if METADATA_ROLE in columns.chosen:
        return {name: field_key(name) for name in columns.named(METADATA_ROLE)}
    if METADATA_ROLE in columns.names and "product_id" in columns.names:
        return {METADATA_ROLE: METADATA_ROLE}  # a review table, whose category is no field
    bare = spellings.PRODUCT_FIELDS | spellings.WHOLE_PRODUCT
    if from_yelp:
        bare = bare | spellings.YELP_BUSINESS_FIELDS
    if "title" in used:
        bare = bare | {"title"}
    if any(name_forms(name) & spellings.REVIEWER_NAMES for name in columns.names):
        bare = bare | {"name"}  # otherwise it may be the reviewer's
    about_product = ("product_id", "category", PRODUCT_KEY_ROLE)
    of_review = {name for role, name in used.items() if role not in about_product}
    of_review |= {name for role in columns.chosen if role not in about_product for name in columns.named(role)}
    return {
        name: field_key(name)
        for name in columns.names
        if name not in of_review
        and (squashed(name.split(".")[0]) in bare or squashed(name).startswith(spellings.PRODUCT_PREFIXES))
        and is_descriptive(name)
    }


@lru_cache(maxsize=4096)
def is_descriptive(name: str) -> bool:
    """Whether a product's column says what the product is, as ids, links and review statistics do not."""
    key = field_key(name)
    outer = words(key.split(".")[0])
    return bool(outer) and not (
        {*outer, *words(key)[-1:]} & (spellings.REVIEW_WORDS | spellings.LINK_WORDS)
        or "".join(outer).startswith(("review", "helpful", "image", "averagerating", "ratingnumber", "unnamed"))
        or "".join(outer) in spellings.NOT_DESCRIPTIVE
        or {squashed(name), squashed(key)} & _ID_SPELLINGS
    )


def field_key(name: str) -> str:
    """`product_title` is the key `title`."""
    parts = words(name)
    if len(parts) > 1 and parts[0] in spellings.PRODUCT_PREFIXES:
        return name.strip()[len(parts[0]) :].lstrip(" _.-/:")
    return name.strip()


def review_header_score(cells: Sequence[str], chosen: Chosen) -> int:
    """How many of a row's cells are names that a file of reviews might use."""
    known = _KNOWN_REVIEW_NAMES | {squashed(name) for name in chosen.values() if isinstance(name, str) and name}
    return sum(len(cell) < 60 and bool(name_forms(cell) & known) for cell in cells)


def product_header_score(cells: Sequence[str]) -> int:
    """The same for a file of products. A column of review text counts against it."""
    short = [cell for cell in cells if len(cell) < 60]
    known = sum(bool({squashed(cell), squashed(field_key(cell))} & _KNOWN_PRODUCT_NAMES) for cell in short)
    return min(known, 1) if any(squashed(cell) in _KNOWN_TEXT for cell in short) else known


def _text_prefix(name: str) -> str:
    parts = words(name)
    for size in range(1, len(parts)):
        if "".join(parts[size:]) in _KNOWN_TEXT and not set(parts[:size]) & spellings.NOT_THE_REVIEW:
            return "".join(parts[:size])
    return ""


def _known(*tiers: str) -> set[str]:
    return set(" ".join(tiers).split())


_KNOWN_TEXT = _known(*REVIEW_ROLES["text"])
_KNOWN_REVIEW_NAMES = _known(*(tier for tiers in REVIEW_ROLES.values() for tier in tiers))
_KNOWN_PRODUCT_NAMES = _known(*spellings.PRODUCT_KEYS) | spellings.PRODUCT_FIELDS
_ID_SPELLINGS = _known(*spellings.PRODUCT_KEYS[:-1])
