"""`r2hp compare`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dataset_scripts import ReadOptions

from ..common.choices import ProtocolName, SplitBy, Task
from ..common.console import printable, stderr, stdout
from ..common.extras import require
from ..comparison.settings import CompareSettings
from ..comparison.systems import choose_systems
from .options import Embeddings, Epochs, LabelChoice, Products, reads_files


@reads_files
def compare(
    options: ReadOptions,
    data: Annotated[list[str], Argument(help="Reviews with votes: prepared, raw, or a Hub dataset id.")],
    output: Annotated[Path, Option(metavar="DIR", help="For the tables, the report and each finished run.")],
    products: Products = None,
    protocol: Annotated[ProtocolName, Option(help="Whose experiments to repeat.")] = ProtocolName.R2HP,
    system: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Such as str,mtnl; or paper, peers or all. Default: paper,stack,r2hp-best."),
    ] = None,
    task: Annotated[list[Task] | None, Option(help="Default: each that the protocol has.")] = None,
    domain: Annotated[
        list[str] | None, Option(metavar="CATEGORY", help="For --protocol mtnl. Default: the two largest.")
    ] = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Runs of each system.")] = 3,
    galc: Annotated[Path | None, Option(metavar="FILE", help="The Geneva Affect Label Coder's word lists.")] = None,
    inquirer: Annotated[Path | None, Option(metavar="FILE", help="The General Inquirer's spreadsheet.")] = None,
    label: LabelChoice = None,
    split_by: Annotated[SplitBy, Option(help="review lets test products be seen in training.")] = SplitBy.PRODUCT,
    max_reviews: Annotated[int | None, Option(min=20, metavar="N", help="Train on a sample of this many.")] = None,
    epochs: Epochs = None,
    embeddings: Embeddings = None,
    encoder: Annotated[
        str, Option(metavar="REPO", help="What --system transformer fine-tunes.")
    ] = CompareSettings.encoder,
) -> None:
    """Repeat a paper's experiments, with its baselines and ablations. Run it again to continue."""
    require("compare", "sklearn", "textblob")
    settings = CompareSettings(
        output=output,
        protocol=protocol,
        systems=system or [],
        tasks=list(dict.fromkeys(task or ())),
        domains=list(dict.fromkeys(domain or ())),
        seeds=seeds,
        label=label,
        split_by=split_by,
        max_reviews=max_reviews,
        epochs=epochs,
        embeddings=embeddings,
        encoder=encoder,
        galc=galc,
        inquirer=inquirer,
    )
    choose_systems(settings)
    from rich import box
    from rich.table import Table

    from dataset_scripts import read_reviews

    reviews, _ = read_reviews(data, products, options)
    from ..comparison.compare import compare as run
    from ..comparison.grids import make_grids

    for grid in make_grids(run(reviews, settings)):
        if not grid.title.endswith("by category"):
            table = Table(*grid.header, title=printable(grid.title), box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1))
            for row in grid.rows:
                table.add_row(*row)
            stdout.print(table)
    stderr.print(f"The tables and report.html are in {output}.")
