"""`r2hp evaluate`"""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.atomic import replacing

from ..checkpoints.locating import BUNDLED, locate
from ..common.choices import Split
from ..common.console import printable, stdout
from ..evaluation.titles import ORDERS, OURS, RIVALS, WILSON
from .options import LabelChoice, Model, Products, reads_files

if TYPE_CHECKING:
    from ..evaluation.assessment import Assessment
    from ..evaluation.findings import Findings

_CURRENT = {"wilson" if name == WILSON else name.replace(" ", "-"): name for name in RIVALS}


@reads_files
def evaluate(
    options: ReadOptions,
    data: Annotated[list[str], Argument(help="Reviews with votes: prepared, raw, or a Hub dataset id.")],
    products: Products = None,
    model: Model = BUNDLED,
    current: Annotated[
        str | None, Option(metavar="ORDER", help=f"The order that you use now: {', '.join(_CURRENT)}.")
    ] = None,
    split: Annotated[
        Split | None, Option(help="The products to judge on. Default: test, or all of a file that is new to the model.")
    ] = None,
    label: LabelChoice = None,
    min_reviews: Annotated[int, Option(min=2, metavar="N", help="Compare orders on products with this many.")] = 20,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    report: Annotated[Path | None, Option(metavar="FILE", help="Also write an HTML page with examples.")] = None,
) -> None:
    """Say whether r2hp's order beats newest, most votes and others on your reviews, and measure the model."""
    from dataset_scripts.preparing import read_pages

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is a web page, so its name must end in .html.")
    current = current and _order_named(current)
    folder = locate(model)
    table, summary = read_pages(data, products, options)
    if not summary.labels:
        raise InputError(f"{', '.join(data)}: no review has a vote. Name them with --column helpful_votes=COLUMN.")

    from ..checkpoints.learnt import LearntProducts
    from ..evaluation.assessment import assess, label_for
    from ..evaluation.findings import Findings
    from ..evaluation.report import render_report
    from ..evaluation.sample import Sample
    from ..scoring.scorer import Scorer

    sample = Sample.of(table, summary, LearntProducts.load(folder), split, is_bundled=model == BUNDLED)
    scorer = Scorer.from_pretrained(folder)
    assessment = assess(scorer, sample, label or label_for(scorer, table), min_reviews)
    training = ["r2hp", "train", "--data", *data, *_reading_flags(products, options), "--init", model]
    findings = Findings.of(assessment, current, shlex.join([*training, "--output", "tuned-model"]))
    if report:
        names = ", ".join(Path(name).name for name in data)
        with replacing(report) as page:
            page.write_text(render_report(assessment, findings, current, names, Path(model).name), "utf-8")
    if as_json:
        print(json.dumps(assessment.as_json() | {"findings": findings.as_json()}, indent=2))
    else:
        _show(assessment, findings, current)


def _order_named(typed: str) -> str:
    """By the option's own name for it, or as the output spells it."""
    spelt = typed.strip().lower().replace("_", "-").replace(" ", "-")
    for option, name in _CURRENT.items():
        if spelt in (option, name.lower().replace(" ", "-")):
            return name
    raise InputError(f"--current {typed}: choose one of {', '.join(_CURRENT)}.")


def _reading_flags(products: list[Path] | None, options: ReadOptions) -> Iterator[str]:
    """Those with which another command would read the files in the same way."""
    for path in products or ():
        yield from ("--products", str(path))
    for role, names in options.columns.items():
        for name in [names] if isinstance(names, str) else names:
            yield from ("--column", f"{role}={name}")
    for option in ("encoding", "sheet", "rating_scale", "corpus"):
        if (value := getattr(options, option)) != getattr(ReadOptions, option):
            yield from (f"--{option.replace('_', '-')}", str(value))
    if options.day_first is not None:
        yield "--day-first" if options.day_first else "--month-first"


def _show(assessment: "Assessment", findings: "Findings", current: str | None) -> None:
    from ..evaluation.findings import metrics_by_output

    for answer in findings.answers:
        stdout.print(answer.headline, style="bold")
        stdout.print(f"  {answer.detail}")
    for sentence in filter(None, (findings.no_answers, *assessment.sample.cautions)):
        stdout.print(sentence, style="bold")
    stdout.print(f"\n{findings.basis} A review counts as helpful if {findings.helpful_means}.")
    sections = {
        "Reviews that have no votes yet": findings.new_reviews,
        "Flags": findings.flags,
        "Training on your own votes": findings.training,
    }
    for title, text in sections.items():
        stdout.print(f"\n{title}", style="bold")
        stdout.print(text)
    if findings.training_command:
        stdout.print(f"  {printable(findings.training_command)}", soft_wrap=True)
    if findings.answers:
        _show_orders(assessment, findings, current)
    for output, values in metrics_by_output(assessment).items():
        stdout.print(f"\nThe {output} score", style="bold")
        for title, value in values.items():
            stdout.print(f"  {title:<30}{value}")
    label = assessment.label
    stdout.print(f"AUROC is on the {label} label ({label.rule}): {assessment.metrics['reviews']:,} labelled.")


def _show_orders(assessment: "Assessment", findings: "Findings", current: str | None) -> None:
    from rich import box
    from rich.table import Table

    from ..common.pages import counted
    from ..evaluation.findings import shown
    from ..evaluation.report import orders_shown

    ranking, orders = assessment.ranking, orders_shown(assessment, findings, current)
    products = counted(ranking["products"], "product")
    stdout.print(f"\nThe top five of {products} with {ranking['min_reviews']} or more reviews", style="bold")
    shares = {"helpful_share": "Helpful", "critical_share": "1-2 stars", "flagged_share": "Flagged"}
    table = Table("Order", *shares.values(), "NDCG@10", box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1))
    for name, order in orders.items():
        cells = [*(shown(order[share]) for share in shares), shown(order["ndcg"], is_share=False)]
        table.add_row(name, *cells, style="bold" if name == OURS else None)
    table.add_row("all reviews", *(shown(ranking["all_reviews"][share]) for share in shares), style="dim")
    stdout.print(table)
    stdout.print("Each order saw half of the votes and is judged on the rest. ± is a 95% interval.")
    stdout.print("NDCG@10 is 1 when the ten reviews that readers liked best come first.")
    for name in orders:
        stdout.print(f"  {name}: {ORDERS[name]}", style="dim")
