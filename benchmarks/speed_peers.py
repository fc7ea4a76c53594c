"""Transformers at their fastest: sorted batches of the review alone, without its product, cut at 256 tokens."""

import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from r2hp.comparison.transformer import MAX_TOKENS, TOKENS_PER_BATCH
from r2hp.inputs.batching import scoring_batches

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"  # its untrained head costs what a trained one would
Peer = Callable[[list[str]], np.ndarray]
_INPUTS = ["input_ids", "attention_mask"]


def on_torch(name: str, dtype: torch.dtype) -> Peer:
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype).eval()

    @torch.inference_mode()
    def logits(inputs: dict[str, np.ndarray]) -> np.ndarray:
        return model(**{key: torch.from_numpy(array) for key, array in inputs.items()}).logits.float().numpy()

    return _batched(name, logits)


def on_onnx_int8(name: str) -> Peer:
    model = AutoModelForSequenceClassification.from_pretrained(name, attn_implementation="eager").eval()
    example = torch.ones(2, 8, dtype=torch.long), torch.tensor([[1] * 8, [1] * 7 + [0]])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or it would slow whatever is timed next
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        full, small = Path(folder, "full.onnx"), Path(folder, "small.onnx")
        axes: Any = {key: [0, 1] for key in _INPUTS}
        torch.onnx.export(model, example, full, dynamo=False, input_names=_INPUTS, dynamic_axes=axes)
        quantize_dynamic(full, small, weight_type=QuantType.QInt8)
        session = onnxruntime.InferenceSession(small, options)
    return _batched(name, lambda inputs: session.run(None, inputs)[0])


def _batched(name: str, logits: Callable[[dict[str, np.ndarray]], np.ndarray]) -> Peer:
    tokenizer = AutoTokenizer.from_pretrained(name)

    def score(texts: list[str]) -> np.ndarray:
        ids = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        scores = np.empty(len(texts), np.float32)
        for rows in scoring_batches(np.array(list(map(len, ids))), TOKENS_PER_BATCH // 2):
            padded = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="np")
            scores[rows] = logits({key: padded[key] for key in _INPUTS})[:, -1]
        return scores

    return score
