"""Options that several subcommands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.options import Label

Products = Annotated[list[Path] | None, Option(metavar="FILE", help="Product metadata. May be repeated.")]
Model = Annotated[str, Option(metavar="DIR|REPO", help="A trained folder, or user/name[@revision] on the Hub.")]
Device = Annotated[
    str | None, Option(metavar="NAME", help="cpu, cuda, cuda:1 or mps. Default: a CUDA GPU that works, else the CPU.")
]
Epochs = Annotated[int | None, Option(metavar="N", help="The most epochs; training may stop sooner.")]
Embeddings = Annotated[
    str | None,
    Option(metavar="SOURCE", help="bundled (the default), a Hub encoder, a GloVe or word2vec text file, or none."),
]
Public = Annotated[bool, Option("--public", help="Make a new repository public. Otherwise it is private.")]
LabelChoice = Annotated[Label | None, Option(help="What counts as helpful. By default it follows from the votes.")]


def read_options(
    column: Annotated[
        list[str] | None,
        Option(
            metavar="ROLE=COLUMN",
            help="Name a column, as in text=Body; rating= leaves one unused. Repeat text= to join several.",
        ),
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding, if it is not detected.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    rating_scale: Annotated[float, Option(min=2, metavar="N", help="The top rating.")] = 5,
    day_first: Annotated[
        bool | None, Option("--day-first/--month-first", help="How to read a date such as 01/02/2024.")
    ] = None,
    corpus: Annotated[str | None, Option(metavar="NAME", help="Where the data came from, for the record.")] = None,
) -> ReadOptions:
    columns: dict[str, list[str]] = {}
    for choice in column or ():
        role, equals, name = choice.partition("=")
        role = role.strip().lower().replace("-", "_")
        if not equals:
            raise InputError(f"--column {choice}: write ROLE=COLUMN, as in text=Body.")
        columns.setdefault(role, []).append(name)
    chosen = {role: names[0] if len(names) == 1 else names for role, names in columns.items()}
    return ReadOptions(chosen, encoding, sheet, rating_scale, day_first, corpus)


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `read_options`, which reach it as its `options` argument."""
    shared = inspect.signature(read_options).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "options"]

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        command(options=read_options(**{name: arguments.pop(name) for name in shared}), **arguments)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared.values())]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
