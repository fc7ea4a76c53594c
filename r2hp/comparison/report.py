"""A comparison as one HTML page that needs no other file."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from sklearn.metrics import roc_curve

from ..common.choices import Task
from ..common.pages import render_page
from ..evaluation.plots import OTHER_COLOUR, OUR_COLOUR, calibration_curve, data_url, literal
from .grids import Grid, legend
from .insides import attention_samples, chosen_keys, key_embeddings
from .running import Run
from .systems import SYSTEMS

_MOST_CURVES = 10


def render_report(results: dict[str, Any], grids: list[Grid], runs: list[Run]) -> str:
    """The pictures are of the first seed."""
    first = [run for run in runs if run.experiment.seed == 0]
    selecting = next((run for name in ("r2hp", "r2hp-best") for run in first if run.system.name == name), None)
    attending = next((run for run in first if run.system.name == "mtnl"), None)
    experiments = {
        name: _experiment_plot([run for run in first if run.experiment.name == name], results)
        for name in dict.fromkeys(run.experiment.name for run in first)
    }
    return render_page(
        "comparison/report.html",
        protocol=SYSTEMS[results["protocol"]].title,
        legend=legend(results),
        results=results,
        grids=grids,
        experiments=experiments,
        selecting=selecting and selecting.system.title,
        keys=selecting and chosen_keys(selecting),
        key_plot=selecting and _key_plot(key_embeddings(selecting)),
        attention=attending and attention_samples(attending),
    )


def _experiment_plot(runs: list[Run], results: dict[str, Any]) -> str:
    """Intervals, then ROC and calibration curves, on the test reviews of the domain that was trained on."""
    experiment = runs[0].experiment
    regression = experiment.task == Task.REGRESSION
    records = [
        r for r in results["records"] if r["experiment"] == experiment.name and r["test"] in ("test", experiment.name)
    ]
    figure = Figure(figsize=(11, 4.4 + max(0.24 * len(records), 1)), layout="constrained")
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=[max(0.24 * len(records), 1) + 0.4, 4])[:, 0]
    panel = top.subplots()
    for row, record in enumerate(records):
        colour = OUR_COLOUR if record["system"] == results["protocol"] else OTHER_COLOUR
        panel.plot(record["mean"].get("pooled", record["mean"].get("auc")) or np.nan, row, "o", color=colour)
        panel.plot(record["interval"] or [np.nan] * 2, [row, row], color=colour)
    panel.set(yticks=range(len(records)), yticklabels=[SYSTEMS[r["system"]].title for r in records])
    panel.set(ylim=(len(records) - 0.5, -0.5), xlabel="Squared correlation" if regression else "Pooled AUROC")

    panels = bottom.subplots(1, 2 - regression, squeeze=False)[0]
    test = experiment.sample.part("test")
    rows = slice(None) if records[0]["test"] == "test" else test["category"].to_numpy() == experiment.name
    targets = experiment.sample.targets("test", experiment.task)[rows]
    merit = {r["system"]: (r["interval"] or [0])[0] + (r["system"] == results["protocol"]) for r in records}
    best = sorted(runs, key=lambda run: -merit[run.system.name])[:_MOST_CURVES]
    for run, colour in zip(best, colormaps["tab10"](range(_MOST_CURVES)), strict=False):
        panels[-1].plot(*calibration_curve(run.scores[rows], targets), ".-", color=colour, label=run.system.title)
        if not regression:
            false, true, _ = roc_curve(targets, run.scores[rows])
            grid = np.linspace(0, 1, 101)
            panels[0].plot(grid, np.interp(grid, false, true), color=colour, linewidth=1)
    for panel in panels:
        panel.plot([0, 1], [0, 1], color="black", linestyle=":", linewidth=1)
    panels[0].set(title="ROC", xlabel="False positive rate", ylabel="True positive rate")
    panels[-1].set(title="Calibration", xlabel="Score", ylabel="Vote share" if regression else "Share that was helpful")
    panels[-1].legend(fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5))
    return data_url(figure)


def _key_plot(embeddings: dict[str, np.ndarray]) -> str | None:
    if len(embeddings) < 4:
        return None
    tsne = TSNE(perplexity=min(10, (len(embeddings) - 1) / 2), metric="cosine", init="random", random_state=0)
    points = tsne.fit_transform(np.stack(list(embeddings.values())))
    figure = Figure(figsize=(11, min(4 + len(points) / 10, 10)), layout="constrained")
    panel = figure.subplots()
    panel.scatter(points[:, 0], points[:, 1], s=12, color=OUR_COLOUR)
    for key, point in zip(embeddings, points, strict=True):
        panel.annotate(literal(key.rpartition(".")[2] or key), point, (3, 2), textcoords="offset points", fontsize=8)
    panel.set(xticks=[], yticks=[])
    panel.margins(0.1)
    return data_url(figure)
