"""`r2hp evaluate`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.atomic import replacing

from ..checkpoints.locating import BUNDLED, locate
from ..common.choices import Split
from ..common.console import stdout
from .options import LabelChoice, Model, Products, reads_files

if TYPE_CHECKING:
    from ..evaluation.assessment import Assessment


@reads_files
def evaluate(
    options: ReadOptions,
    data: Annotated[list[str], Argument(help="Reviews with votes: prepared, raw, or a Hub dataset id.")],
    products: Products = None,
    model: Model = BUNDLED,
    split: Annotated[
        Split | None, Option(help="The products to judge on: test, or all for the bundled model on unsplit data.")
    ] = None,
    label: LabelChoice = None,
    min_reviews: Annotated[int, Option(min=2, metavar="N", help="Compare orders on products with this many.")] = 20,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    report: Annotated[Path | None, Option(metavar="FILE", help="Also write an HTML page with plots.")] = None,
) -> None:
    """Measure a model, and compare its order with newest, most votes and others."""
    from dataset_scripts import read_reviews

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is a web page, so its name must end in .html.")
    folder = locate(model)
    table, summary = read_reviews(data, products, options)
    if not summary.labels:
        raise InputError(f"{', '.join(data)}: no review has a vote. Name them with --column helpful_votes=COLUMN.")
    split = split or (Split.ALL if model == BUNDLED and not summary.splits_were_given else Split.TEST)

    from ..evaluation.assessment import assess
    from ..scoring.scorer import Scorer

    assessment = assess(Scorer.from_pretrained(folder), table, str(split), label, min_reviews)
    if report:
        from ..evaluation.report import render_report

        with replacing(report) as page:
            page.write_text(
                render_report(assessment, ", ".join(Path(name).name for name in data), Path(model).name), "utf-8"
            )
    if as_json:
        print(json.dumps(assessment.as_json(), indent=2))
    else:
        _show(assessment)


def _show(assessment: "Assessment") -> None:
    from rich import box
    from rich.table import Table

    from ..evaluation.orders import MEASURES, OURS, shown, verdict
    from ..evaluation.titles import describe

    metrics, ranking, label = assessment.metrics, assessment.ranking, assessment.votes.label
    stdout.print(
        f"{metrics['reviews']:,} labelled reviews of {metrics['products']:,} products ({assessment.split})",
        style="bold",
    )
    stdout.print(f"Label: {label} ({label.rule})\n")
    for title, value in describe(metrics).items():
        stdout.print(f"  {title:<30}{value}")
    if not ranking["products"]:
        stdout.print(
            f"\nNo product has {ranking['min_reviews']} reviews, so no orders were compared; see --min-reviews."
        )
        return

    stdout.print(
        f"\nOrders of the {ranking['products']:,} products with {ranking['min_reviews']} or more reviews", style="bold"
    )
    measures = list(MEASURES)[:3]
    table = Table(
        "Order", *(MEASURES[name] for name in measures), "On NDCG, r2hp is", box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1)
    )
    for name, order in ranking["orders"].items():
        cells = [shown(order[measure], measure) for measure in measures]
        table.add_row(name, *cells, verdict(order["our_ndcg_lead"]), style="bold" if name == OURS else None)
    table.add_row("all reviews", "", *(shown(ranking["all_reviews"][name], name) for name in measures[1:]), style="dim")
    stdout.print(table)
    stdout.print("Each order saw half of the votes and is judged on the rest. ± is a 95% interval.")
    stdout.print("An order can gain NDCG by hiding criticism; r2hp's default keeps it in view.")
