"""What the machine at hand can do. Torch is imported only where the answer needs it."""

import ctypes
import os
import platform
import shutil

_MOST_THREADS = 4  # beyond it, the one thread that tokenises cannot keep the others busy
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_LARGEST_REUSED_BYTES, _MOST_IDLE_BYTES = 32 << 20, 256 << 20


def has_native_bf16() -> bool:
    """Whether bf16 is faster than fp32 here. Emulated bf16 runs everywhere, but slowly."""
    import torch

    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def has_gpu() -> bool:
    if not shutil.which("nvidia-smi") or os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return False
    import torch

    return torch.cuda.is_available()


def scoring_threads() -> int:
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(chosen), 1)
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_THREADS)


def reuse_freed_memory() -> None:
    """Have glibc keep one batch's large blocks for the next. Faulting them in each time slows training by a tenth."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, _MOST_IDLE_BYTES)
