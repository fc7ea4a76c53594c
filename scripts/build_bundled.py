"""Rebuilds r2hp/bundled from a folder of review tables: `python -m scripts.build_bundled sites/learn`."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
import typer

from dataset_scripts import read_reviews
from r2hp import TrainSettings, train
from r2hp.checkpoints.locating import BUNDLED_FOLDER, CHECKPOINT_FILES, CURVES, LEARNT, RESULTS

from . import refresh_bundled

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FORBIDDEN_CORPORA = {"amazon", "amazon-customer-reviews", "yelp"}  # "amazon" may hold the Customer Reviews Dataset


def main(
    tables: Path,
    seed: int = 0,
    output: Annotated[Path | None, typer.Option(help="Keep the run here, and leave the package alone.")] = None,
) -> None:
    reviews = read_sites(tables)
    if forbidden := FORBIDDEN_CORPORA.intersection(reviews["corpus"].unique().to_pylist()):
        raise SystemExit(f"Nothing that r2hp ships may learn from {' or '.join(sorted(forbidden))}.")
    with tempfile.TemporaryDirectory() as scratch:
        train(TrainSettings(output or scratch, reviews, recipe="general", embeddings=ENCODER, seed=seed))
        if not output:
            install(Path(scratch))


def read_sites(folder: Path) -> pa.Table:
    """Each table's products are its own, since a game's readers in one language do not vote on another's reviews."""
    tables = []
    for path in sorted(folder.glob("*.parquet")):
        table = read_reviews(path)[0]
        product_ids = pc.binary_join_element_wise(path.stem, table["product_id"], "/")
        tables.append(table.set_column(table.column_names.index("product_id"), "product_id", product_ids))
    return pa.concat_tables(tables)


def install(run: Path) -> None:
    for name in (*CHECKPOINT_FILES, RESULTS, CURVES, LEARNT):
        shutil.copyfile(run / name, BUNDLED_FOLDER / name)
    refresh_bundled.main()


if __name__ == "__main__":
    typer.run(main)
