"""Draws a run's training curves."""

from collections import Counter
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..evaluation.plots import literal
from ..evaluation.titles import titles_of

_KEYS_SHOWN = 8


def draw_curves(history: list[dict[str, Any]], regression: bool, path: Path) -> None:
    has_selector = "key_shares" in history[0]
    figure = Figure(figsize=(10, 7 if has_selector else 3.5), layout="constrained")
    panels = figure.subplots(1 + has_selector, 2, squeeze=False).ravel()
    epochs = [record["epoch"] for record in history]

    panels[0].plot(epochs, [record["loss"] for record in history], marker="o")
    for name in ("squared_correlation",) if regression else ("agreement", "auroc", "within_product_auroc"):
        if name not in (titles := titles_of(history[0]["validation"])):
            continue
        panels[1].plot(epochs, [record["validation"][name] for record in history], marker="o", label=titles[name])
    panels[1].axvline(next(r["epoch"] for r in history if r["best"]), color="grey", linestyle=":", label="Best epoch")
    panels[1].legend(fontsize="small")
    if has_selector:
        panels[2].plot(epochs, [record["selector_entropy"] for record in history], marker="o")
        panels[2].set_ylim(bottom=0)
        _draw_key_shares(panels[3], epochs, [record["key_shares"] for record in history])

    headings = (
        "Training loss",
        "Validation products",
        "Selector's entropy (nats)",
        "Share of reviews read against each key",
    )
    for panel, title in zip(panels, headings, strict=False):
        panel.set(title=title, xlabel="Epoch")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        panel.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def _draw_key_shares(panel: Axes, epochs: list[int], shares: list[dict[str, float]]) -> None:
    totals: Counter[str] = Counter()
    for epoch in shares:
        totals.update(epoch)
    series = {key: [epoch.get(key, 0.0) for epoch in shares] for key, _ in totals.most_common(_KEYS_SHOWN)}
    if len(totals) > _KEYS_SHOWN:
        series["(other keys)"] = [1 - sum(column) for column in zip(*series.values(), strict=True)]
    bottom = [0.0] * len(epochs)
    for key, heights in series.items():
        panel.bar(epochs, heights, bottom=bottom, label=literal(key))
        bottom = [below + height for below, height in zip(bottom, heights, strict=True)]
    panel.legend(fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)
