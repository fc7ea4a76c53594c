"""Traces a model's own code into an ONNX graph."""

import io
import threading
import warnings
from collections.abc import Callable
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from modeling_r2hp import HelpfulnessModel
from modeling_r2hp.token_ids import FIRST_PIECE, KEY_END, LINE_END, START

from ..checkpoints.locating import WEIGHTS
from ..inputs.tokens import Batch

_OPSET = 20
_REVIEW = [START, *range(FIRST_PIECE, FIRST_PIECE + 5)]
_PRODUCT = [FIRST_PIECE, KEY_END, FIRST_PIECE + 1, FIRST_PIECE + 2, LINE_END, FIRST_PIECE + 3]
_one_at_a_time = threading.Lock()  # the exporter's state is global


def standalone_graph(model: HelpfulnessModel) -> bytes:
    """For serving elsewhere: the stock tokenizer's three arrays in, `logits` (B, 1) out."""
    ids = torch.tensor([_REVIEW + _PRODUCT] * 2)
    types = torch.tensor([[0] * len(_REVIEW) + [1] * len(_PRODUCT)] * 2)
    example = {"input_ids": ids, "attention_mask": torch.ones_like(ids), "token_type_ids": types}
    return _trace(model, lambda *inputs: {"logits": model(*inputs).logits}, example).SerializeToString()


def weightless_graph(model: HelpfulnessModel) -> bytes:
    """`model.score`, with a reference in place of each weight."""
    arrays = ([_REVIEW] * 3, _PRODUCT * 2, sorted([0, 1] * len(_PRODUCT)), [0, 1, 1])
    exported = _trace(model, model.score, dict(zip(Batch._fields, map(torch.tensor, arrays), strict=True)))
    for weight in exported.graph.initializer:
        weight.ClearField("raw_data")
        weight.data_location = onnx.TensorProto.EXTERNAL
        weight.external_data.add(key="location", value=f"{WEIGHTS}#{weight.name};")
    return exported.SerializeToString()


class _Traced(nn.Module):
    """Holds the model's parts directly, so that the graph's weights have the checkpoint's names."""

    def __init__(self, model: HelpfulnessModel, method: Callable[..., dict[str, Tensor]]) -> None:
        super().__init__()
        self._modules, self._buffers, self._parameters = model._modules, model._buffers, model._parameters
        self._method = method

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self._method(*inputs).values())


def _trace(
    model: HelpfulnessModel, method: Callable[..., dict[str, Tensor]], example: dict[str, Tensor]
) -> onnx.ModelProto:
    model.eval()
    outputs, file = method(*example.values()), io.BytesIO()
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(tensor.dim())} for name, tensor in (example | outputs).items()
    }
    with _one_at_a_time, warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.register_custom_op_symbolic("aten::scatter_reduce", _scatter_max, _OPSET)
        try:
            torch.onnx.export(
                _Traced(model, method).eval(),
                tuple(example.values()),
                file,  # type: ignore[arg-type]
                dynamo=False,  # the default exporter cannot follow shapes that depend on the data
                opset_version=_OPSET,
                do_constant_folding=False,  # these two keep each weight whole, and apart from equal ones
                keep_initializers_as_inputs=True,
                input_names=list(example),
                output_names=list(outputs),
                dynamic_axes=axes,
            )
        finally:
            torch.onnx.unregister_custom_op_symbolic("aten::scatter_reduce", _OPSET)
    exported = onnx.load_from_string(file.getvalue())
    for node in [node for node in exported.graph.input if node.name not in example]:
        exported.graph.input.remove(node)  # so that the runtime treats the weights as constants
    for node in exported.graph.node:
        node.ClearField("doc_string")  # holds the paths of this machine
    return exported


def _scatter_max(graph: Any, table: Any, axis: Any, places: Any, values: Any, *_: Any) -> Any:
    """The stock translation copies the table twice, and declares a wrong shape."""
    return graph.op("ScatterElements", table, places, values, axis_i=int(axis.node().t("value")), reduction_s="max")
