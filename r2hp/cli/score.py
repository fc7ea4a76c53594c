"""`r2hp score` and `r2hp rank`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dataset_scripts import ReadOptions

from ..checkpoints.locating import BUNDLED
from ..common.choices import Order
from .options import Model, Products, reads_files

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
    output: Output = None,
    explain: Annotated[
        bool, Option("--explain", help="Add the chosen field, and the words that moved the score. Much slower.")
    ] = False,
) -> None:
    """Return every row and column with a helpfulness score from 0 to 1."""
    from .scoring_job import ScoringJob

    ScoringJob(reviews, products, options, model, output).score(explain)


@reads_files
def rank(
    options: ReadOptions,
    reviews: Reviews,
    products: Products = None,
    model: Model = BUNDLED,
    output: Output = None,
    top: Annotated[int | None, Option(min=1, metavar="K", help="Keep only each product's first K.")] = None,
    order: Annotated[
        Order,
        Option(
            help="score: the model's score alone. votes: updated with votes. fair: also keeping the mix of ratings."
        ),
    ] = Order.FAIR,
    half_life: Annotated[
        float | None, Option(metavar="DAYS", help="Prefer fresh reviews: merit halves with each DAYS of age.")
    ] = None,
) -> None:
    """Add each review's score, and its place in its product's display order."""
    from ..ranking.ranker import Ranker
    from .scoring_job import ScoringJob

    ranker = Ranker(order, half_life)
    ScoringJob(reviews, products, options, model, output, ranker.roles).rank(ranker, top)
