"""Renders the HTML reports. Every value is escaped."""

from typing import Any

import jinja2


def render_page(template: str, **values: Any) -> str:
    return (
        jinja2.Environment(loader=jinja2.PackageLoader("r2hp", ""), autoescape=True)
        .get_template(template)
        .render(values)
    )
