"""OpenVINO, imported without its telemetry. Import it from here, never directly."""

# ruff: noqa: E402
import sys

# `import openvino` also imports its converter, which reports to Intel. It is optional, and this hides it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov
import openvino.opset13 as ops
import openvino_genai as genai

# OpenVINO sets up its link to NumPy at the first use, and two threads that are both first wait for each other for ever.
_ = ov.Tensor(ov.Type.f32, [1]).data

__all__ = ["genai", "ops", "ov"]
