"""Sets Accelerate up for a run."""

import os
from pathlib import Path

import psutil
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from accelerate.tracking import get_available_trackers

from dataset_scripts import InputError

from ..common.choices import Precision
from ..common.hardware import has_native_bf16, reuse_freed_memory
from .settings import TrainSettings
from .state.output import TRACKERS


def start_accelerator(settings: TrainSettings) -> Accelerator:
    available = [str(tracker) for tracker in get_available_trackers()]
    if missing := [name for name in settings.report_to if name not in available]:
        raise InputError(
            f"--report-to {missing[0]}: not an installed tracker (installed: {', '.join(available) or 'none'}). "
            "For TensorBoard, run `pip install tensorboard`."
        )
    _spare_memory()
    AcceleratorState._reset_state()  # it is global, and would refuse a second run's precision
    accelerator = Accelerator(
        cpu=int(os.environ.get("WORLD_SIZE", 1)) > 1 and not torch.cuda.is_available(),  # or each would run alone
        mixed_precision=_mixed_precision(settings.precision),
        log_with=list(settings.report_to) or None,
        project_dir=Path(settings.output, TRACKERS),
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)],
    )
    # Unless told otherwise, `accelerate launch` holds even a lone process to one thread.
    if "ACCELERATE_USE_CPU" in os.environ and accelerator.num_processes == 1 and not _threads_were_chosen():
        torch.set_num_threads(min(psutil.cpu_count(logical=False) or 1, 8))
    return accelerator


def _spare_memory() -> None:
    """Nearly every batch has a new shape, which the libraries' defaults do not expect."""
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "16")  # a thousand compiled kernels would hold gigabytes
    reuse_freed_memory()


def _mixed_precision(precision: str) -> str:
    if precision != Precision.AUTO:
        return "no" if precision == Precision.FP32 else str(precision)
    launched = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")  # "no" is also the launcher's default
    if launched != "no":
        return launched
    return "bf16" if has_native_bf16() else "fp16" if torch.cuda.is_available() else "no"


def _threads_were_chosen() -> bool:
    launcher = psutil.Process(os.getppid())
    return (
        "OMP_NUM_THREADS" in launcher.environ() or torch.get_num_threads() > 1 or "threads" in str(launcher.cmdline())
    )
