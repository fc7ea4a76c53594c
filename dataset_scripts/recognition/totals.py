"""Finds the rows in which a spreadsheet adds up the others."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow.compute as pc

from ..tables.base import Rows, cell_text
from .names import read_name

_TOTAL = (
    r"(?:grand |sub-?|sous-|zwischen|gesamt)?(?:totals?|totale|totaal|totalt|totaux|total general|total général|"
    r"total geral|sum|summe|summa|suma|somme|soma|gesamt|gesamtergebnis|ergebnis|average|mean|mittelwert|"
    r"durchschnitt|moyenne|promedio|razem|celkem|toplam|yhteensä|итого?|всего|общий итог|合计|总计|合計|総計|總計|小計|"
    r"小计|합계|총계|المجموع)"
)
_LABEL = re.compile(rf"(?:.{{1,60}} )?{_TOTAL}(?: ?[:(].{{0,30}}| \w+:?)?", re.IGNORECASE)
_BARE_LABEL = re.compile(rf"{_TOTAL} ?:?", re.IGNORECASE)
_NO_PROSE = re.compile(rf"[\d.,]*|{_TOTAL} ?:?", re.IGNORECASE)
_NUMBER = re.compile(r"[\d.,\s]+")
_LONGEST_LABEL_BYTES = 30
_FEWEST_ROWS_SUMMED = 2


def totals_rows(rows: Rows, text_columns: Sequence[str]) -> set[int]:
    """Rows without prose that have a label such as "Total" and numbers, or are last and hold their column's sum."""
    bare = np.arange(len(rows))
    for texts in (rows.text(column).fill_null("") for column in text_columns):
        short = bare[pc.binary_length(texts).to_numpy()[bare] <= _LONGEST_LABEL_BYTES]
        bare = short[[bool(_NO_PROSE.fullmatch(text.strip())) for text in texts.take(short).to_pylist()]]
    found = set()
    for at, record in zip(bare.tolist(), rows.take(bare).records() if len(bare) else (), strict=True):
        cells = {name: cell for name, value in record.items() if (cell := (cell_text(value) or "").strip())}
        numbers = [name for name, cell in cells.items() if _NUMBER.fullmatch(cell)]
        labels = {name: cell for name, cell in cells.items() if name not in numbers}
        if len(labels) > 1:
            continue
        is_sum = at == len(rows) - 1 and any(_is_sum(rows, name) for name in numbers)
        is_sparse = len(cells) < len(record) - 1
        if is_sum or any(_is_label(name, cell, is_sparse, bool(numbers)) for name, cell in labels.items()):
            found.add(at)
    return found


def _is_label(column: str, cell: str, is_sparse: bool, has_numbers: bool) -> bool:
    """A product may be called "Colgate Total", and a review may say only "Average"."""
    if read_name(column).says("text review comment title") and not read_name(column).says("id product date"):
        return has_numbers and bool(_BARE_LABEL.fullmatch(cell)) and cell.lower() not in ("average", "mean", "moyenne")
    return bool(_BARE_LABEL.fullmatch(cell) or (is_sparse and has_numbers and _LABEL.fullmatch(cell)))


def _is_sum(rows: Rows, column: str) -> bool:
    with suppress(ValueError):
        *above, last = (float(cell or 0) for cell in rows.text(column).to_pylist())
        return len(above) >= _FEWEST_ROWS_SUMMED and last == sum(above) > max(*above, 5)  # more than any rating
    return False
