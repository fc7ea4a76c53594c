"""Turns the HTML that review sites leave in their exports into plain text.

This file imports nothing but the standard library, so that it can travel with a checkpoint.
"""

import html
import re

# Only real tag names count, so that "<3" and "<my name>" stay as their author wrote them.
_BLOCK_TAGS = set("br p div li ul ol tr td th table tbody thead h1 h2 h3 h4 h5 h6 hr blockquote img input".split())
_INLINE_TAGS = set("a b i u em strong span font sup sub small big center".split())
_NEED_NO_END = {"br", "hr", "p", "li", "tr", "td", "th"}
_TAG = re.compile(  # possessive, so that time stays linear
    rf"<(?P<end>/?)(?P<name>{'|'.join(_BLOCK_TAGS | _INLINE_TAGS)})(?P<rest>(?:\s++[\w:-]++\s*+=[^<>]*+)?\s*+/?)>"
    r"(?=(?P<called> (?:tag|element)s?\b)?)",
    re.IGNORECASE | re.ASCII,
)
# `html.unescape` alone would also rewrite "this&that&notice", which has no semicolon.
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_MOST_ESCAPINGS = 5


def plain_text(text: str) -> str:
    """Resolve tags and entities, also where an export escaped them more than once."""
    for _ in range(_MOST_ESCAPINGS):
        if "<" not in text and "&" not in text:
            break
        resolved = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _without_tags(text))
        if resolved == text:
            break
        text = resolved
    return text


def _without_tags(text: str) -> str:
    """A bare tag that is never closed, as in "the chapter on <table> is good", is a word of the review."""
    closed = {tag["name"].lower() for tag in _TAG.finditer(text) if tag["end"]} if "</" in text else set()

    def replacement(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        if tag["end"] or tag["rest"] or name in closed or (name in _NEED_NO_END and not tag["called"]):
            return "\n" if name in _BLOCK_TAGS else ""
        return tag[0]

    return _TAG.sub(replacement, text)
