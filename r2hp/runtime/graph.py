"""Runs a checkpoint on ONNX Runtime, without importing torch.

A graph holds no weights: it takes them from the checkpoint each time that it loads. It is named after
the model's code and shape, so it cannot be stale, and one serves every checkpoint of a recipe.
"""

import gzip
import hashlib
import json
import logging
import os
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from safetensors import SafetensorError
from safetensors.numpy import load_file

from dataset_scripts.atomic import replacing
from dataset_scripts.errors import InputError, first_line

from ..checkpoints.locating import BUNDLED_FOLDER, WEIGHTS, damaged, read_config
from ..common.sources import model_source
from ..inputs.tokens import Batch

# What a config records that does not change its graph.
_BOOKKEEPING = set(
    "corpora dropout dtype estimates format_version label recipe transformers_version vectors vote_prior".split()
    + "bos_token_id eos_token_id problem_type tokenizer_class use_cache".split()  # transformers may add these
)
_ONLY_FATAL_ERRORS = 4
logger = logging.getLogger(__name__)


class Graph:
    """One call uses one thread. Any number of threads may call at once."""

    def __init__(self, folder: Path) -> None:
        graph = find_graph(folder)
        try:
            weights = load_file(folder / WEIGHTS)
        except (SafetensorError, TypeError) as error:
            raise damaged(folder, first_line(error)) from error
        if broken := [name for name, array in weights.items() if not np.isfinite(array).all()]:
            raise damaged(folder, f"{min(broken)} holds values that are not numbers.")
        names = [name for name in weights if f"{WEIGHTS}#{name};".encode() in graph]
        try:
            self.__setstate__((graph, {name: weights[name] for name in names}))
        except Exception as error:  # its errors share no base class
            from ..checkpoints.checkpoint import Checkpoint

            Checkpoint.load(folder)  # names the tensor, if one is missing or misshapen
            raise damaged(folder, first_line(error)) from error

    def __getstate__(self) -> tuple[bytes, dict[str, np.ndarray]]:
        """A session cannot be pickled, so a worker process starts its own."""
        return self._state

    def __setstate__(self, state: tuple[bytes, dict[str, np.ndarray]]) -> None:
        graph, weights = self._state = state
        self._weights = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))  # kept alive
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it plans for one shape, and nearly every batch has a new one
        options.log_severity_level = _ONLY_FATAL_ERRORS
        options.add_external_initializers(list(weights), self._weights)
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]

    def __call__(self, batch: Batch) -> dict[str, np.ndarray]:
        outputs = self._session.run(self._outputs, {name: getattr(batch, name) for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))


def find_graph(folder: Path) -> bytes:
    """From the package, the user's cache or a new export, but never from the checkpoint: a graph is code."""
    name = graph_name(read_config(folder))
    cached = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "r2hp", f"{name}.gz")
    with suppress(OSError):
        return (BUNDLED_FOLDER / name).read_bytes()
    with suppress(OSError, EOFError, zlib.error):  # gzip's checksum shows any damage, and the graph is made anew
        if graph := gzip.decompress(cached.read_bytes()):
            return graph
    if not find_spec("torch"):
        raise InputError(
            f"{folder}: this model's shape is not the bundled model's, so torch must make its graph. Load it once "
            f"with a full install of this release, and copy {cached.name} from its cache to {cached.parent}."
        )
    from ..checkpoints.checkpoint import Checkpoint
    from .exporting import weightless_graph

    graph = weightless_graph(Checkpoint.load(folder).model)
    try:
        with replacing(cached) as temporary:
            temporary.write_bytes(gzip.compress(graph))
    except (InputError, OSError):
        logger.warning(f"{cached.parent} cannot be written, so this model will be slow to load. Set XDG_CACHE_HOME.")
    return graph


def graph_name(config: dict[str, Any]) -> str:
    sources = [path.read_text("utf-8") for path in (*model_source(), Path(__file__).with_stem("exporting"))]
    shape = {name: value for name, value in config.items() if name not in _BOOKKEEPING}
    return f"graph-{hashlib.sha256(json.dumps([sources, shape], sort_keys=True).encode()).hexdigest()[:16]}.onnx"
