"""The `r2hp` command. Each subcommand imports its libraries only when it runs, so that `--help` is quick."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence

import typer

from dataset_scripts import InputError
from dataset_scripts.atomic import ScratchFolder

from ..common.console import NoticeHandler
from .compare import compare
from .evaluate import evaluate
from .prepare import prepare
from .publish import demo, export, push
from .score import rank, score
from .serve import serve
from .train import train

app = typer.Typer(
    help="Predict how helpful reviews are, and rank them fairly.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (rank, score, serve, evaluate, train, prepare, compare, push, export, demo):
    app.command()(command)
logger = logging.getLogger(__name__)


def main(arguments: Sequence[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    gc.set_threshold(100_000)  # parsing makes millions of small objects and no cycles
    for package in map(logging.getLogger, ("r2hp", "dataset_scripts")):
        package.handlers = [NoticeHandler()]
        package.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, _exit_tidily)
    try:
        app(args=arguments, prog_name="r2hp")
    except (InputError, OSError) as error:
        logger.error(f"Error: {error}")
        sys.exit(1)
    except ModuleNotFoundError as error:  # as in the install that only scores
        logger.error(f"Error: this needs {error.name}. In a clone of r2hp, run: pip install .")
        sys.exit(1)


def _exit_tidily(number: int, frame: object) -> None:
    """Left alone, the signal would end the process with its temporary folders still there."""
    ScratchFolder.remove_all()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
