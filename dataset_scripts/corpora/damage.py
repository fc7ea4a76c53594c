"""Decides whether a bad row stops the run."""

from dataclasses import dataclass, field

from ..errors import InputError
from ..notices import notify
from ..tables.base import Rows, Table

TOLERATED_SHARE = 0.01
_SHOWN = 5


@dataclass
class Damage:
    """A user's own file stops at its first bad row. Nobody can mend a published corpus, so it may have a few."""

    table: Table
    published: bool
    rows: int = 0
    damaged: int = 0
    examples: list[InputError] = field(default_factory=list)

    def record(self, rows: Rows) -> None:
        self.rows += len(rows)
        self.damaged += len(rows.faults)
        for at in sorted(rows.faults)[: _SHOWN - len(self.examples)]:
            fault = rows.faults[at]
            self.examples.append(InputError(f"{self.table.place(rows.numbers[at])}: {fault.cause}.", fault.remedy))
        if self.damaged and not self.published:
            raise self.examples[0]

    def finish(self) -> None:
        count = f"{self.damaged:,} of {self.rows:,} rows are damaged"
        if self.damaged > TOLERATED_SHARE * self.rows:
            cause = f"{self.examples[0].cause}\n{count}, over the {TOLERATED_SHARE:.0%} allowed a published corpus."
            raise InputError(cause, self.examples[0].remedy)
        if self.damaged:
            notify(self.table.name, "\n  ".join([f"{count}. The first:", *(each.cause for each in self.examples)]))
