"""Regenerates the bundled graph and model_card.md, after a change to the model's code or to the card."""

from pathlib import Path

from r2hp.checkpoints.checkpoint import Checkpoint
from r2hp.checkpoints.locating import BUNDLED, BUNDLED_FOLDER, CURVES, read_config
from r2hp.publishing.card import render_card
from r2hp.runtime.exporting import weightless_graph
from r2hp.runtime.graph import graph_name

_LOCATION = 'MODEL = "you/r2hp"  # after `r2hp push bundled you/r2hp`'


def bundled_card() -> str:
    return render_card(BUNDLED_FOLDER, f"r2hp/bundled/{CURVES}", _LOCATION)


def main() -> None:
    for old in BUNDLED_FOLDER.glob("*.onnx"):
        old.unlink()
    graph = weightless_graph(Checkpoint.load(BUNDLED).model)
    (BUNDLED_FOLDER / graph_name(read_config(BUNDLED_FOLDER))).write_bytes(graph)
    Path("model_card.md").write_text(bundled_card(), "utf-8")


if __name__ == "__main__":
    main()
