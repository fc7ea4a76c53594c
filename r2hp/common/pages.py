"""Renders the HTML reports. Every value is escaped."""

from functools import cache
from typing import Any

import jinja2


def render_page(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def counted(number: int, noun: str) -> str:
    """Such as "1 product" or "1,200 products"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("r2hp", ""), autoescape=True)
    environment.filters["counted"] = counted
    return environment
