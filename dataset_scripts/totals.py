"""Finds the rows in which a spreadsheet adds up the others."""

import re
from contextlib import suppress

import numpy as np
import pyarrow.compute as pc

from .tables.base import Rows

_TOTAL = (
    r"(?:grand |sub-?|sous-|zwischen|gesamt)?(?:totals?|totale|totaal|totalt|totaux|total general|total général|"
    r"total geral|sum|summe|summa|suma|somme|soma|gesamt|gesamtergebnis|ergebnis|average|mean|mittelwert|"
    r"durchschnitt|moyenne|promedio|razem|celkem|toplam|yhteensä|итого?|всего|общий итог|合计|总计|合計|総計|總計|小計|"
    r"小计|합계|총계|المجموع)"
)
_LABEL = re.compile(rf"(?:.{{1,60}} )?{_TOTAL}(?: ?[:(].{{0,30}})?", re.IGNORECASE)
_BARE_LABEL = re.compile(rf"{_TOTAL} ?:?", re.IGNORECASE)
_NO_PROSE = rf"(?i)^\s*(?:[\d.,]*|{_TOTAL} ?:?)\s*$"
_LONGEST_LABEL_BYTES = 30
_FEWEST_ROWS_SUMMED = 3


def totals_rows(rows: Rows, text_column: str, title_column: str | None = None) -> set[int]:
    """Rows without prose that lead with a label such as "Total", or are last and hold their column's sum."""
    texts = rows.text(text_column).fill_null("")
    short = np.flatnonzero(pc.binary_length(texts).to_numpy() <= _LONGEST_LABEL_BYTES)
    bare = short[pc.match_substring_regex(texts.take(short), _NO_PROSE).to_numpy(zero_copy_only=False)]
    found = set()
    for at, record in zip(bare.tolist(), rows.take(bare).records(), strict=True):
        cells = {name: cell for name, value in record.items() if value is not None and (cell := str(value).strip())}
        name, first = next(iter(cells.items()), ("", ""))
        is_sparse = len(cells) < len(record) - 1  # a product or a headline may be called "Colgate Total" too
        is_labelled = (_LABEL if is_sparse and name != title_column else _BARE_LABEL).fullmatch(first)
        if (is_labelled and any(map(_is_number, cells.values()))) or (
            at == len(rows) - 1 and all(map(_is_number, cells.values())) and any(_is_sum(rows, name) for name in cells)
        ):
            found.add(at)
    return found


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[\d.,\s]+", cell))


def _is_sum(rows: Rows, column: str) -> bool:
    with suppress(ValueError):
        *above, last = (float(cell or 0) for cell in rows.text(column).to_pylist())
        return len(above) >= _FEWEST_ROWS_SUMMED and last == sum(above) > max(above)
    return False
