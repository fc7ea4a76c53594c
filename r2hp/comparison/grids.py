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
_LATEX |= {"±": r"$\pm$"}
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
            title, main = f"Trained on {experiment}, tested on {test}", "AUC"
        else:
            metric = "squared correlation" if experiment == Task.REGRESSION else "AUROC"
            title, main = f"{experiment.capitalize()}: {metric}", "Pooled"
        overall = [name for name in names if name in _HEADINGS]
        header = [*map(_HEADINGS.__getitem__, overall), f"{main}, 95%", "Seconds"]
        cells = {
            system: [
                *(_with_spread(record, name) for name in overall),
                _interval(record["interval"]),
                f"{record['seconds']:.0f}",
            ]
            for system, record in records.items()
        }
        yield _grid(title, header, cells, results)
        for reference in dict.fromkeys(name for record in records.values() for name in record["leads"]):
            yield _leads_grid(title, reference, records)
        if len(categories := [name for name in names if name.startswith(_CATEGORY)]) > 1:
            cells = {system: [_with_spread(record, name) for name in categories] for system, record in records.items()}
            yield _grid(f"{title}, by category", [name.removeprefix(_CATEGORY) for name in categories], cells, results)


def legend(results: dict[str, Any]) -> str:
    return (
        f"Test reviews, split by {results['split_by']}. Seeds: {results['seeds']}; each figure is their mean, and ± is "
        f"their standard deviation. Label: {results['label_rule']}. Intervals and two-sided p-values are of that mean, "
        "from a bootstrap over test products in which every system and seed gets the same draws. "
        "Seconds are for one run, training and scoring."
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


def _leads_grid(title: str, reference: str, records: dict[str, dict[str, Any]]) -> Grid:
    rows = [
        [
            SYSTEMS[system].title,
            _HEADINGS[name],
            _figure(lead["mean"], "+"),
            _interval(lead["interval"], "+"),
            _figure(lead["p"]),
        ]
        for system, record in records.items()
        for name, lead in record["leads"].get(reference, {}).items()
    ]
    products = records[reference]["products"]
    header = ["Over", "Figure", "Lead", "Lead, 95%", "p"]
    return Grid(f"{title}. The lead of {SYSTEMS[reference].title}, on {products:,} test products", header, rows)


def _figure(value: float | None, sign: str = "") -> str:
    return "undefined" if value is None else f"{value:{sign}.3f}"


def _with_spread(record: dict[str, Any], name: str) -> str:
    spread = record["spread"][name]
    return _figure(record["mean"][name]) + ("" if spread is None else f" ± {spread:.3f}")


def _interval(ends: list[float] | None, sign: str = "") -> str:
    return " to ".join(_figure(end, sign) for end in ends) if ends else _figure(None)
