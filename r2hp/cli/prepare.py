"""`r2hp prepare`"""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dataset_scripts
from dataset_scripts import ReadOptions

from ..common.console import printable, stderr
from ..common.hardware import reuse_freed_memory
from .options import Products, reads_files


@reads_files
def prepare(
    options: ReadOptions,
    reviews: Annotated[list[str], Argument(help="Files of reviews, as downloaded or exported.")],
    output: Annotated[Path, Option(metavar="FILE", help="The Parquet file to write.")],
    products: Products = None,
) -> None:
    """Turn files of reviews into one Parquet table, split by product."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    reuse_freed_memory()
    with stderr.status("Preparing"):
        summary = dataset_scripts.prepare(reviews, output, products, options)
    print(printable(str(summary)))
