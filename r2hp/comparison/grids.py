"""The papers' tables, and their Markdown and LaTeX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..common.choices import ProtocolName, Task
from .systems import SYSTEMS

_HEADINGS = {
    "pooled": "Pooled",
    "micro": "Micro",
    "macro": "Macro",
    "within_product": "Within product",
    "determination": "Determination",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "accuracy": "Accuracy",
    "auc": "AUC",
}
_CATEGORY = "category: "
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "²": "$^2$"}
_LATEX |= {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}"} | {mark: f"\\{mark}" for mark in "&%$#_{}"}


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]


def make_grids(results: dict[str, Any]) -> Iterator[Grid]:
    protocol = results["protocol"]
    for experiment, test in dict.fromkeys((record["experiment"], record["test"]) for record in results["records"]):
        records = {r["system"]: r for r in results["records"] if (r["experiment"], r["test"]) == (experiment, test)}
        names = list(next(iter(records.values()))["mean"])
        if protocol == ProtocolName.MTNL:
            title, main, tested = f"Trained on {experiment}, tested on {test}", "AUC", "auc"
        else:
            metric = "squared correlation" if experiment == Task.REGRESSION else "AUROC"
            title, main, tested = f"{experiment.capitalize()}: {metric}", "Pooled", "micro"
        overall = [name for name in names if name in _HEADINGS]
        header = [*map(_HEADINGS.__getitem__, overall), f"{main}, 95%", f"p, {_HEADINGS[tested]}", "Seconds"]
        cells = {
            system: [
                *(_figure(record["mean"][name]) for name in overall),
                " to ".join(map(_figure, record["interval"] or [None])),
                _p(record["p_values"].get(tested)),
                f"{record['seconds']:.0f}",
            ]
            for system, record in records.items()
        }
        yield _grid(title, header, cells, results)
        if len(categories := [name for name in names if name.startswith(_CATEGORY)]) > 1:
            cells = {
                system: [_figure(record["mean"][name]) for name in categories] for system, record in records.items()
            }
            yield _grid(f"{title}, by category", [name.removeprefix(_CATEGORY) for name in categories], cells, results)


def legend(results: dict[str, Any]) -> str:
    return (
        f"Test reviews, split by {results['split_by']}. Seeds: {results['seeds']}; each figure is their mean. "
        f"Label: {results['label_rule']}. Intervals come from resampling test products. p is a paired t-test across "
        f"seeds against {SYSTEMS[results['protocol']].title}. Seconds are for one run, training and scoring."
    )


def as_markdown(grids: list[Grid], note: str) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", " ".join(text.split()))

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |"

    tables = (
        "\n".join([f"## {escaped(g.title)}\n", line(g.header), "|---" * len(g.header) + "|", *map(line, g.rows)])
        for g in grids
    )
    return "\n\n".join([escaped(note), *tables]) + "\n"


def as_latex(grids: list[Grid]) -> str:
    def escaped(text: str) -> str:
        return " ".join(text.split()).translate(str.maketrans(_LATEX))

    def line(cells: list[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    lines = [r"% Needs \usepackage{booktabs}"]
    for grid in grids:
        lines += ["", r"\begin{table*}", r"\centering\small", rf"\caption{{{escaped(grid.title)}}}"]
        lines += [rf"\begin{{tabular}}{{l{'r' * (len(grid.header) - 1)}}}", r"\toprule", line(grid.header), r"\midrule"]
        lines += [*map(line, grid.rows), r"\bottomrule", r"\end{tabular}", r"\end{table*}"]
    return "\n".join(lines) + "\n"


def _grid(title: str, header: list[str], cells: dict[str, list[str]], results: dict[str, Any]) -> Grid:
    not_run = {name: [f"not run: {why}", *[""] * (len(header) - 1)] for name, why in results["not_run"].items()}
    return Grid(
        title, ["System", *header], [[SYSTEMS[name].title, *(cells | not_run)[name]] for name in results["systems"]]
    )


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def _p(value: float | None) -> str:
    return "" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"
