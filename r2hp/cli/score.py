"""`r2hp score` and `r2hp rank`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dataset_scripts import ReadOptions

from ..checkpoints.locating import BUNDLED
from ..common.choices import Order
from .options import Device, Model, Products, reads_files

Reviews = Annotated[
    list[Path],
    Argument(help="Files or folders of reviews, or - for standard input: CSV, JSON, XML, Parquet or a workbook."),
]
Output = Annotated[
    Path | None,
    Option(metavar="FILE", help="Its extension sets the format. Without it: a table on a terminal, otherwise CSV."),
]


@reads_files
def score(
    options: ReadOptions,
    reviews: Reviews,
    products: Products = None,
    model: Model = BUNDLED,
    device: Device = None,
    output: Output = None,
    explain: Annotated[
        bool, Option("--explain", help="Add what moved each score, its flag, and hints for its writer. Much slower.")
    ] = False,
    approval: Annotated[
        bool, Option("--approval", help="Add the chance that voters would call each review helpful, stars included.")
    ] = False,
) -> None:
    """Return every row and column with a helpfulness score from 0 to 1."""
    from .scoring_job import ScoringJob

    ScoringJob(reviews, products, options, model, device, output).score(explain, approval)


@reads_files
def rank(
    options: ReadOptions,
    reviews: Reviews,
    products: Products = None,
    model: Model = BUNDLED,
    device: Device = None,
    output: Output = None,
    top: Annotated[
        int | None, Option(min=1, metavar="K", help="Keep only each product's first K that have no flag.")
    ] = None,
    order: Annotated[
        Order,
        Option(
            help="score: the model's score alone. votes: updated with votes. fair: also keeping the mix of ratings."
        ),
    ] = Order.FAIR,
    half_life: Annotated[
        float | None, Option(metavar="DAYS", help="Prefer fresh reviews: merit halves with each DAYS of age.")
    ] = None,
    featured: Annotated[
        bool, Option("--featured", help="Keep only each product's best positive and best critical review.")
    ] = False,
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Rank within this too, such as a language. May be repeated.")
    ] = None,
    boost: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Favour rows where this is true or above zero. May be repeated."),
    ] = None,
    junk_flags: Annotated[
        bool, Option(help="Have the bundled model flag junk. Blanks, copies and withheld reviews are always flagged.")
    ] = True,
) -> None:
    """Add each review's score, its place in its product's display order, and a flag if it should not be shown."""
    from ..ranking.ranker import Ranker
    from .scoring_job import ScoringJob

    ranker = Ranker(order, half_life, top, featured, by or (), boost or (), junk_flags)
    ScoringJob(reviews, products, options, model, device, output, ranker.wanted).rank(ranker)
