import numpy as np

from tellshow_assets.lm.eight_bit import PROPERTIES, quantize_products
from tellshow_assets.lm.runtime import ops, ov


def test_linear_layers_get_8_bit_weights_and_compute_nearly_the_same():
    random = np.random.default_rng(0)
    given, weights, transposed = (
        random.normal(size=shape).astype(np.float32) for shape in [(9, 256), *[(256, 256)] * 2]
    )
    state = ops.parameter([-1, 256], np.float32)
    model = ov.Model(ops.matmul(ops.matmul(state, weights, False, False), transposed, False, True), [state])
    quantize_products(model)
    matrices = [op.data for op in model.get_ordered_ops() if op.get_type_name() == "Constant"]
    assert sorted(str(each.dtype) for each in matrices if each.shape == weights.shape) == ["float32", "int8"]
    found, expected = ov.Core().compile_model(model, "CPU", PROPERTIES)(given)[0], given @ weights @ transposed.T
    assert np.linalg.norm(found - expected) < 0.02 * np.linalg.norm(expected)
