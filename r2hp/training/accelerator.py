"""Sets Accelerate up for a run."""

import logging
import os
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from accelerate.tracking import get_available_trackers
from accelerate.utils import parse_flag_from_env

from dataset_scripts import InputError

from ..common.choices import Precision
from ..common.hardware import choose_device, has_native_bf16, reuse_freed_memory
from .settings import TrainSettings
from .state.output import TRACKERS

logger = logging.getLogger(__name__)


def start_accelerator(settings: TrainSettings) -> Accelerator:
    available = [str(tracker) for tracker in get_available_trackers()]
    if missing := [name for name in settings.report_to if name not in available]:
        raise InputError(
            f"--report-to {missing[0]}: not an installed tracker (installed: {', '.join(available) or 'none'}). "
            "For TensorBoard, run `pip install tensorboard`."
        )
    _limit_kernel_caches()
    reuse_freed_memory()
    device = _training_device(settings.device)
    AcceleratorState._reset_state(reset_partial_state=True)  # it is global, and would keep an earlier run's choices
    return Accelerator(
        cpu=device.type
        == "cpu",  # or it would take MPS or an unusable GPU, and each of several processes would run alone
        mixed_precision=_mixed_precision(settings.precision, device),
        log_with=list(settings.report_to) or None,
        project_dir=Path(settings.output, TRACKERS),
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)],
    )


def precision_used(accelerator: Accelerator) -> str:
    """Accelerate keeps the name of a mixed precision that the device does not have."""
    return accelerator.mixed_precision if accelerator.native_amp else str(Precision.FP32)


def _training_device(asked: str | None) -> torch.device:
    launched_for_cpu = parse_flag_from_env("ACCELERATE_USE_CPU")
    device = torch.device(choose_device(asked or ("cpu" if launched_for_cpu else None)))
    if device.type == "cuda" and device.index is not None:
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise InputError(f"--device {asked} is one GPU. Choose several with `accelerate launch --gpu_ids`.")
        torch.cuda.set_device(device)
    return device


def _limit_kernel_caches() -> None:
    """Nearly every batch has a new shape, which the libraries' defaults do not expect."""
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "16")  # a thousand compiled kernels would hold gigabytes


def _mixed_precision(precision: str, device: torch.device) -> str:
    if precision == Precision.FP16 and device.type == "cpu":
        logger.warning("A CPU does not train in fp16, so this run uses fp32.")
        return "no"
    if precision != Precision.AUTO:
        return "no" if precision == Precision.FP32 else str(precision)
    launched = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")  # "no" is also the launcher's default
    if launched != "no":
        return launched
    return "bf16" if has_native_bf16(str(device)) else "fp16" if device.type == "cuda" else "no"
