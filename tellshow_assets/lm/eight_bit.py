"""Matrix products with 8-bit weights, for the local language model and the embedding model."""

from typing import Any

import numpy as np

from tellshow_assets.lm.runtime import ops

# OpenVINO rounds the other factor to 8 bits too, with a scale for each so many values. Its own 32 is slower.
PROPERTIES = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": 128}
# Processors without VNNI add two neighbouring products in 16 bits, which overflow if both weights are large.
PAIR_LIMIT = 160
Node = Any


def quantized(weights: np.ndarray) -> Node:
    pairs = (weights[:, ::2] + weights[:, 1::2]) / PAIR_LIMIT
    scale = np.abs(np.hstack([weights / 127, pairs])).max(axis=1, keepdims=True, initial=1e-14)
    rounded = ops.constant(np.rint(weights / scale).astype(np.int8))
    return ops.multiply(ops.convert(rounded, np.float32), scale.astype(np.float32))


def linear(state: Node, weights: np.ndarray) -> Node:
    return ops.matmul(state, quantized(weights), False, True)


def quantize_products(model: Any) -> None:
    """Change the linear layers of a model that was read from ONNX."""
    for product in model.get_ordered_ops():
        if product.get_type_name() != "MatMul" or any(product.get_attributes().values()):  # if transposed
            continue
        state, weights = product.input_value(0), product.input_value(1).get_node()
        if weights.get_type_name() == "Constant" and weights.data.dtype == np.float32 and weights.data.ndim == 2:
            product.output(0).replace(linear(state, np.ascontiguousarray(weights.data.T)).output(0))
