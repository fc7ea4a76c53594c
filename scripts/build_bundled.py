"""Rebuilds r2hp/bundled from the Amazon table: `python -m scripts.build_bundled amazon.parquet`."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import typer
from accelerate.utils import set_seed
from safetensors.torch import save_file

from r2hp import ReadOptions, TrainSettings, train
from r2hp.checkpoints.locating import BUNDLED_FOLDER, CHECKPOINT_FILES, CURVES, RESULTS, STARTING_EMBEDDINGS
from r2hp.training.data.reading import read_training_data
from r2hp.training.startup.starting_point import StartingPoint

from . import refresh_bundled

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def main(data: str) -> None:
    with tempfile.TemporaryDirectory() as run:
        settings = TrainSettings(run, data, read_options=ReadOptions(corpus="amazon"))
        # New models start from the embeddings as they were before training. The trained ones have
        # memorised these reviews, and a model that starts from them validates worse.
        set_seed(settings.seed)
        start = StartingPoint.open(replace(settings, embeddings=ENCODER)).build(read_training_data(settings))
        start.tokenizer.save_pretrained(BUNDLED_FOLDER)
        save_file({"weight": start.model.embeddings.weight.half()}, STARTING_EMBEDDINGS)
        STARTING_EMBEDDINGS.chmod(0o644)  # safetensors writes it for its owner only

        train(settings)
        for name in (*CHECKPOINT_FILES, RESULTS, CURVES):
            shutil.copyfile(Path(run, name), BUNDLED_FOLDER / name)
    refresh_bundled.main()


if __name__ == "__main__":
    typer.run(main)
