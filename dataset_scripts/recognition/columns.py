"""A table's columns, those that the user named, and the questions that remain."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from os.path import commonprefix

from ..errors import InputError, Remedy
from ..flattening import squashed, words
from ..notices import notify
from ..tables.base import Rows
from .names import Naming, read_name
from .sample import Column

Chosen = Mapping[str, str | Sequence[str]]
_LISTED = 60
_JUDGED_BY_CELLS = 300  # columns, in a table that has thousands


class Columns:
    def __init__(self, source: str, names: Sequence[str], sample: Sequence[Rows], chosen: Chosen) -> None:
        self.source, self.chosen, self.rows = source, chosen, sum(map(len, sample))
        self.all = {
            name: Column(name, sample, read_name(bare)) for name, bare in zip(names, _unprefixed(names), strict=True)
        }
        self.taken: set[str] = set()  # by a role

    @property
    def free(self) -> list[Column]:
        return [column for name, column in self.all.items() if name not in self.taken]

    def read_as_beside(self, text: Column) -> None:
        """The object that holds the text is the review, whatever it is called."""
        if prefix := text.name.rpartition(".")[0]:
            for name, column in self.all.items():
                if name.startswith(f"{prefix}.") and column is not text:
                    column.reading = read_name(name[len(prefix) + 1 :])

    def named(self, role: str) -> list[Column]:
        """The columns that the user chose for a role."""
        wanted = self.chosen.get(role, ())
        return [self.find(name, role) for name in ([wanted] if isinstance(wanted, str) else wanted) if name]

    def find(self, name: str, role: str | None = None) -> Column:
        matches = [name] if name in self.all else [each for each in self.all if squashed(each) == squashed(name)]
        if len(matches) != 1:
            raise self.error(f"there is {'more than one' if matches else 'no'} column {name!r}", role)
        return self.all[matches[0]]

    def proposed(self, naming: Naming) -> Iterator[list[Column]]:
        """The free columns whose names fit, best first, with equals together."""
        judged = ((naming.fit(column.reading), column) for column in self.free)
        fits = sorted(((fit, each) for fit, each in judged if fit and not each.holds_objects), key=lambda pair: pair[0])
        for _, equals in groupby(fits[:_JUDGED_BY_CELLS], lambda pair: pair[0]):
            yield [column for _, column in equals]

    def confirmed(self, naming: Naming, holds: Callable[[Column], bool]) -> list[Column]:
        """The best-named columns whose cells bear the name out."""
        return next(filter(None, (list(filter(holds, equals)) for equals in self.proposed(naming))), [])

    def unnamed(self, *namings: Naming) -> list[Column]:
        """The free columns that could have a role for all that their names say."""
        permitted = (each for each in self.free if any(naming.permits(each.reading) for naming in namings))
        return [column for column, _ in zip(permitted, range(_JUDGED_BY_CELLS), strict=False) if column.filled]

    def only(
        self, role: str, columns: Sequence[Column], agree: Callable[[Column, Column], bool] | None = None
    ) -> Column:
        """The fullest of columns that all say the same."""
        best = max(columns, key=lambda column: column.filled)
        if not all((agree or _are_equal)(best, column) for column in columns if column is not best):
            cause = f"{' and '.join(map(repr, columns[:5]))} could each be the {spoken(role)}"
            raise self.error(cause, role, columns)
        return best

    def doubt(self, role: str, suspects: Sequence[Column]) -> InputError:
        """No column was chosen for a role, though some look the part."""
        advice = f"Use it with --column {flag(role, suspects[0])}, or go without by passing --column {role}="
        cause = f"no column is named as the {spoken(role)}, but {' or '.join(map(repr, suspects[:5]))} looks like it"
        return InputError(f"{self.source}: {cause}.", Remedy("columns", advice, role, [each.name for each in suspects]))

    def error(self, cause: str, role: str | None, likely: Sequence[Column] = ()) -> InputError:
        listed = ", ".join(repr(name[:40]) for name in list(self.all)[:_LISTED]) or "none"
        return InputError(
            f"{self.source}: {cause}. Its columns are: {listed}.", self.remedy(role, likely) if role else None
        )

    def remedy(self, role: str, likely: Sequence[Column] = ()) -> Remedy:
        choices = [column.name for column in likely] or list(self.all)
        return Remedy("columns", f"Name it with --column {role}=COLUMN.", role, choices)

    def pass_over(self, role: str, naming: Naming) -> None:
        """Say so if a column has just the role's name, but its cells did not confirm it."""
        for column in next(self.proposed(naming), []):
            if column.filled and not column.reading.is_loose:
                message = f"{column!r} holds no {spoken(role)}, so it is left unused."
                notify(self.source, message, self.remedy(role))


def spoken(role: str) -> str:
    return role.replace("_", " ")


def flag(role: str, column: Column) -> str:
    """As it is typed after `--column`."""
    return f"{role}={column.name}" if column.name.replace(".", "").isidentifier() else f'"{role}={column.name}"'


def _are_equal(one: Column, other: Column) -> bool:
    return all(mine == theirs or not theirs for mine, theirs in zip(one.cells, other.cells, strict=True))


def _unprefixed(names: Sequence[str]) -> list[str]:
    joined = commonprefix(list(names))  # noqa: RUF071 - letters, as in OXTEXT and OXRATING
    if len(names) > 2 and joined.isalpha() and all(read_name(name).is_loose for name in names):
        return [name[len(joined) :] for name in names]
    prefix = _shared_prefix(names)
    return [_without(prefix, name) for name in names]


def _shared_prefix(names: Sequence[str]) -> str:
    """Such as the `rv` of `rv_body` and `rv_stars`, which says nothing about either."""
    starts = Counter(parts[0] for parts in map(words, names) if len(parts) > 1 and len(parts[0]) > 1)
    for start, count in starts.most_common(1):
        if count > 1 and read_name(start).is_loose:
            return start
    return ""


def _without(prefix: str, name: str) -> str:
    return name.strip()[len(prefix) :] if prefix and words(name)[:1] == [prefix] and len(words(name)) > 1 else name
