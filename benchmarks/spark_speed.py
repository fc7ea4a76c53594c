"""A local Spark beside `r2hp score` and `r2hp rank`, on the same Parquet file and the same cores."""

import os
import sys
import tempfile
from pathlib import Path

import typer
from pyspark.sql import SparkSession

from dataset_scripts import read_reviews
from r2hp.common.hardware import scoring_threads
from r2hp.spark import rank_dataframe, score_dataframe

from .common import run_python, seconds_of
from .workloads import write_export


def main(data: str, rows: int = 400_000) -> None:
    os.environ["PYSPARK_PYTHON"], cores = sys.executable, scoring_threads()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "reviews.parquet")
        write_export(read_reviews(data)[0], rows, source)
        times = {
            f"r2hp {job}": run_python("-m", "r2hp", job, source, "--output", Path(folder, f"{job}.parquet")).seconds
            for job in ("score", "rank")
        }
        builder = SparkSession.builder.master(f"local[{cores}]").config("spark.driver.host", "127.0.0.1")
        with builder.config("spark.ui.enabled", "false").getOrCreate() as spark:
            reviews = spark.read.parquet(str(source))
            score_dataframe(reviews.limit(1_000).repartition(cores)).collect()  # starts the workers
            times["score_dataframe"] = seconds_of(lambda: score_dataframe(reviews).write.parquet(f"{folder}/scored"))
            times["rank_dataframe"] = seconds_of(lambda: rank_dataframe(reviews).write.parquet(f"{folder}/ranked"))
    for name, seconds in times.items():
        hours = 100e6 / rows * seconds * cores / 3600
        print(
            f"{name}: {rows / seconds:,.0f} reviews a second on {cores} cores; {hours:.1f} core-hours for 100 million"
        )


if __name__ == "__main__":
    typer.run(main)
