"""Reads the two lexicons, which users supply, as lists of entries for each category."""

import re
from dataclasses import dataclass
from pathlib import Path

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.tables.files import File
from dataset_scripts.tables.opening import Sought, open_table

_NOT_TAGS = {"entry", "source", "othtags", "defined"}
_GALC_ENTRY = re.compile(r"[^\W\d][\w' -]*\*?")


@dataclass(frozen=True)
class Lexicon:
    categories: list[str]
    entries: dict[str, set[int]]  # an entry that ends in "*" stands for every word that starts with it

    def categories_of(self, word: str) -> set[int]:
        stems = (f"{word[:length]}*" for length in range(1, min(len(word), 30) + 1))
        return set().union(*(self.entries.get(entry, ()) for entry in (word, *stems)))


def read_galc(path: Path) -> Lexicon:
    """One emotion a line: its name, then its words and stems, apart by tabs, commas or semicolons."""
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    lexicon = Lexicon([], {})
    for number, line in enumerate(File.at(path).read_whole().decode("utf-8-sig", "replace").splitlines(), 1):
        if cells := [cell.strip(' "') for cell in re.split(r"[\t,;]", line) if cell.strip(' "')]:
            if len(cells) < 2 or not any(map(_GALC_ENTRY.fullmatch, cells[1:])):
                raise InputError(f"{path}, line {number}: expected an emotion and then its words, apart by tabs.")
            for entry in cells[1:]:
                lexicon.entries.setdefault(entry.lower(), set()).add(len(lexicon.categories))
            lexicon.categories.append(cells[0])
    if not lexicon.categories:
        raise InputError(f"{path}: the file is empty.")
    return lexicon


def read_inquirer(path: Path) -> Lexicon:
    """The General Inquirer's spreadsheet. A word has the tags of all its senses, such as ABOUT#1 and ABOUT#2."""
    table = open_table(path, Sought(lambda names: int("entry" in map(str.lower, names))), ReadOptions())
    entry_column = next((name for name in table.columns if name.lower() == "entry"), None)
    if entry_column is None:
        raise InputError(f"{path}: not the General Inquirer's spreadsheet; it has no Entry column.")
    lexicon = Lexicon([name for name in table.columns if name.lower() not in _NOT_TAGS], {})
    for rows in table.batches():
        words = [(entry or "").partition("#")[0].lower() for entry in rows.text(entry_column).to_pylist()]
        for category, name in enumerate(lexicon.categories):
            for word, cell in zip(words, rows.text(name).to_pylist(), strict=True):
                if cell and cell.strip():
                    lexicon.entries.setdefault(word, set()).add(category)
    return lexicon
