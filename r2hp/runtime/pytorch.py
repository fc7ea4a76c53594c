"""Runs a model on PyTorch."""

from collections.abc import Iterable
from contextlib import nullcontext

import numpy as np
import torch

from modeling_r2hp import HelpfulnessModel

from ..inputs.tokens import Batch


def as_tensors(arrays: Iterable[np.ndarray], device: torch.device) -> list[torch.Tensor]:
    return [torch.from_numpy(array).to(device) for array in arrays]


@torch.inference_mode()
def run_model(model: HelpfulnessModel, batch: Batch) -> dict[str, np.ndarray]:
    """The model must be in eval mode. A GPU uses fp16, which moves a score a tenth as far as bf16 would."""
    with torch.autocast("cuda", torch.float16) if model.device.type == "cuda" else nullcontext():
        outputs = model.score(*as_tensors(batch, model.device))
    return {name: output.cpu().numpy() for name, output in outputs.items()}
