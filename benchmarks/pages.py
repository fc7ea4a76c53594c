"""What reaches the top of a page: junk, wrong flags, padding and votes. `python -m benchmarks.pages DATA`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from r2hp import Scorer

from . import junk, robustness, simulation, votes
from .unseen import SHOPS, read_unseen


class Part(StrEnum):
    JUNK = "junk"
    FLAGS = "flags"
    PADDING = "padding"
    VOTES = "votes"
    SIMULATION = "simulation"


def main(
    data: Annotated[Path, typer.Argument(help="The folder that holds sites/ and benchmark/.")],
    part: Annotated[list[Part] | None, typer.Option(help="Default: all of them.")] = None,
    final: Annotated[bool, typer.Option(help="Otherwise on the products and the junk that are for choosing.")] = True,
    flagged: Annotated[Path | None, typer.Option(help="Write a sample of the flagged reviews here, to read.")] = None,
) -> None:
    parts, scorer, tables = part or list(Part), Scorer.from_pretrained(), read_unseen(data, final)
    scored = {name: scorer.read_table(table) for name, table in tables.items()}
    if Part.JUNK in parts:
        junk.planted(scorer, tables, scored, final)
    if Part.FLAGS in parts:
        junk.wrong_flags(tables, scored, flagged)
    if Part.PADDING in parts:
        robustness.tricks(scorer, junk.sample_of_shops(tables), junk.paddings(final))
    if Part.VOTES in parts:
        votes.held_out({name: scored[name] for name in SHOPS})
    if Part.SIMULATION in parts:
        simulation.simulate()


if __name__ == "__main__":
    typer.run(main)
