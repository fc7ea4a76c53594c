"""Sets Accelerate up for a run."""

import os
from pathlib import Path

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
    _limit_kernel_caches()
    reuse_freed_memory()
    AcceleratorState._reset_state()  # it is global, and would refuse a second run's precision
    return Accelerator(
        cpu=int(os.environ.get("WORLD_SIZE", 1)) > 1 and not torch.cuda.is_available(),  # or each would run alone
        mixed_precision=_mixed_precision(settings.precision),
        log_with=list(settings.report_to) or None,
        project_dir=Path(settings.output, TRACKERS),
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)],
    )


def _limit_kernel_caches() -> None:
    """Nearly every batch has a new shape, which the libraries' defaults do not expect."""
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "16")  # a thousand compiled kernels would hold gigabytes


def _mixed_precision(precision: str) -> str:
    if precision != Precision.AUTO:
        return "no" if precision == Precision.FP32 else str(precision)
    launched = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")  # "no" is also the launcher's default
    if launched != "no":
        return launched
    return "bf16" if has_native_bf16() else "fp16" if torch.cuda.is_available() else "no"
