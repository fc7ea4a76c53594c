"""Renders a review and its product as the text pair that the model reads.

This file imports nothing but the standard library, so that it can travel with a checkpoint.
"""

from collections.abc import Iterable

MOST_STARS = 5
RATING_MARKERS = tuple(f"[stars={stars}]" for stars in range(1, MOST_STARS + 1))
TITLE_END = "|"
KEY_END = ":"
LINE_END = "\n"
NO_METADATA = "(no metadata)"  # how the null field is shown


def render_review(text: str, title: str | None = None, rating: float | None = None) -> str:
    """Such as `[stars=4] Solid kettle | It boils fast.` Whitespace collapses, but paragraphs stay apart."""
    parts = [] if rating is None else [RATING_MARKERS[int(rating + 0.5) - 1]]
    if title and not title.isspace():
        parts += [_line(title), TITLE_END]
    paragraphs = filter(None, map(_line, text.split(LINE_END)))
    return " ".join([*parts, LINE_END.join(paragraphs)]).rstrip()


def render_product(fields: Iterable[tuple[str, str]]) -> str:
    """One `key: value` line for each field that has a value, sorted by key."""
    lines = {(_key(key), _line(value)) for key, value in fields}
    return LINE_END.join(f"{key}{KEY_END} {value}" for key, value in sorted(lines) if value)


def product_keys(product: str) -> list[str]:
    """The keys of a rendered product, in the order of the model's slots."""
    return [line.partition(KEY_END)[0] for line in product.split(LINE_END) if line]


def _key(key: str) -> str:
    return _line(key.lower().replace("_", " ").replace(KEY_END, " "))


def _line(text: str) -> str:
    is_tidy = text.isprintable() and "  " not in text  # far quicker to check than to redo
    # The space keeps a marker that a reviewer typed from passing as the rating.
    return (text.strip() if is_tidy else " ".join(text.split())).replace("[stars=", "[stars =")
