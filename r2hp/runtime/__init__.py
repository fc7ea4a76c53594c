"""Runs a model: on ONNX Runtime on a CPU, and on PyTorch elsewhere."""
