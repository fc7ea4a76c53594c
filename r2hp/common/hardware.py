"""What the machine at hand can do. Torch is imported only where the answer needs it."""

import ctypes
import logging
import os
import platform
import shutil
import warnings
from importlib.util import find_spec

from dataset_scripts.errors import InputError, first_line

_MOST_THREADS = 4  # beyond it, the one thread that tokenises cannot keep the others busy
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_LARGEST_REUSED_BYTES, _MOST_IDLE_BYTES = 32 << 20, 256 << 20
logger = logging.getLogger(__name__)


def has_native_bf16(device: str | None = None) -> bool:
    """Whether bf16 is faster than fp32 here. Emulated bf16 runs everywhere, but slowly."""
    import torch

    kind = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu")).type
    if kind == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return kind == "cpu" and (torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def choose_device(asked: str | None) -> str:
    """The device that was asked for, if it works. Otherwise a CUDA GPU that works, or the CPU; never Apple's MPS."""
    if asked:
        if (asked := str(asked).lower()) != "cpu" and (fault := _fault_of(asked)):
            raise InputError(f"--device {asked} cannot be used: {fault}.")
        return asked
    if not _sees_gpu():
        return "cpu"
    if fault := _fault_of(f"cuda:{os.environ.get('LOCAL_RANK', 0)}"):
        logger.warning(f"The GPU cannot be used ({fault}), so this runs on the CPU.")
    return "cpu" if fault else "cuda"


def _sees_gpu() -> bool:
    if not shutil.which("nvidia-smi") or os.environ.get("CUDA_VISIBLE_DEVICES") == "" or not find_spec("torch"):
        return False
    import torch

    return torch.cuda.device_count() > 0


def _fault_of(device: str) -> str | None:
    """Only running a kernel shows whether this build of torch has kernels for the card."""
    if not find_spec("torch"):
        return "torch is not installed"
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):  # they say the same at length
            (torch.ones(1, device=device) + 1).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # the last two if the build lacks the backend
        return first_line(error).split(". ")[0].rstrip(".")
    return None


def scoring_threads(processes: int = 1) -> int:
    """For each of the processes that share the machine."""
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(chosen), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(max(cores // processes, 1), _MOST_THREADS)


def reuse_freed_memory() -> None:
    """Have glibc keep one batch's large blocks for the next. Faulting them in each time slows training by a tenth."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, _MOST_IDLE_BYTES)
