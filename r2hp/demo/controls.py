"""The options for reading a file, as controls that show what the readers chose."""

import codecs
from dataclasses import replace
from typing import Any

import gradio as gr

from dataset_scripts import ReadOptions
from dataset_scripts.errors import Remedy
from dataset_scripts.options import METADATA_ROLE, PRODUCT_KEY_ROLE
from dataset_scripts.wanted import WITHHELD

from .uploads import Upload

_ROLES = {
    "text": "Review text",
    "title": "Review title",
    "product_id": "Product id",
    "rating": "Star rating",
    "date": "Date",
    "helpful_votes": "Up-votes",
    "unhelpful_votes": "Down-votes",
    "total_votes": "All votes",
    WITHHELD: "Moderation",
    METADATA_ROLE: "Product details",
    PRODUCT_KEY_ROLE: "Id in the products file",
}
_OPTIONS = {
    "rating_scale": "Ratings are out of",
    "day_first": "01/02/2024 means",
    "sheet": "Sheet",
    "encoding": "Encoding",
}
_LABELS = _ROLES | _OPTIONS
_TAKE_SEVERAL = ("text", METADATA_ROLE)
_UNUSED, _AS_FOUND = "(none)", "(as found)"
_SCALES = [3, 4, 5, 6, 7, 10, 20, 100]
_DAY_FIRST = {_AS_FOUND: None, "1 February": True, "January 2": False}
_ENCODINGS = {
    "utf-8": "Unicode",
    "utf-16": "Unicode",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
}
_NARROWEST = 200  # pixels


def make_controls() -> dict[str, gr.Dropdown]:
    """By role, or by field of ReadOptions."""
    return {
        name: gr.Dropdown([], label=label, multiselect=name in _TAKE_SEVERAL, interactive=True, min_width=_NARROWEST)
        for name, label in _LABELS.items()
    }


def settings_of(upload: Upload) -> dict[str, tuple[list[Any], Any]]:
    """Each control's choices and value. One that has no choices does not apply to this file."""
    options, file = upload.options, upload.file
    found = dict(file.layout.choices if file else {}) | dict(options.columns)
    settings: dict[str, tuple[list[Any], Any]] = {}
    for role in _ROLES:
        names = [name for name in found.get(role, ()) if name]
        columns = [*(upload.columns if role != PRODUCT_KEY_ROLE else ()), *_offered(upload, role), *names]
        columns = list(dict.fromkeys(columns))
        if role in _TAKE_SEVERAL or not columns:
            settings[role] = columns, names if role in _TAKE_SEVERAL else None
        else:  # of a file that did not open, nothing is known but what the visitor chose
            settings[role] = [_UNUSED, *columns], names[0] if names else _UNUSED if file or role in found else None

    origin = file.table.origin if file else None
    sheet, encoding = (getattr(options, name) or getattr(origin, name, None) for name in ("sheet", "encoding"))
    sheets = list(origin.sheets) if origin else _offered(upload, "sheet") or ([sheet] if sheet else [])
    encoding = encoding and codecs.lookup(encoding).name.removesuffix("-sig")
    encodings = [(f"{script} ({name})", name) for name, script in _ENCODINGS.items()]
    encodings += [(encoding, encoding)] if encoding and encoding not in _ENCODINGS else []
    day_first = next(name for name, value in _DAY_FIRST.items() if value is options.day_first)
    return settings | {
        "rating_scale": (_SCALES * bool(upload.columns), options.rating_scale),
        "day_first": (list(_DAY_FIRST) * bool(upload.columns), day_first),
        "sheet": (sheets, sheet),
        "encoding": (encodings if encoding or not (origin or sheets) else [], encoding),
    }


def with_changes(upload: Upload, values: dict[str, Any]) -> ReadOptions:
    """The upload's options, and whatever the visitor has since changed in the controls."""
    shown = {name: value for name, (choices, value) in settings_of(upload).items() if choices}
    changed = {name: values[name] for name in shown if values[name] not in (shown[name], None)}
    columns = dict(upload.options.columns)
    if changed.keys() & {"sheet", "encoding"}:
        columns = {}  # their names may differ now
    for role in changed.keys() & _ROLES.keys():
        value = changed.pop(role)
        columns[role] = value if role in _TAKE_SEVERAL else [] if value == _UNUSED else [value]
    if "day_first" in changed:
        changed["day_first"] = _DAY_FIRST[changed["day_first"]]
    return replace(upload.options, columns=columns, **changed)


def advice(remedy: Remedy | None) -> str:
    """Which control settles an error or a notice."""
    label = remedy and _LABELS.get(remedy.role or remedy.option)
    return f"To change this, use “{label}” below." if label else ""


def _offered(upload: Upload, name: str) -> list[str]:
    """The values that the readers propose for a control."""
    remedies = (each.remedy for each in (upload.error, *upload.notices) if each and each.remedy)
    return [choice for remedy in remedies if name == (remedy.role or remedy.option) for choice in remedy.choices]
