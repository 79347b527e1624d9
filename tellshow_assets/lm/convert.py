"""Converting a Llama-architecture checkpoint into an OpenVINO model that multiplies in 8-bit integers.

A few huge values in a transformer's hidden state usually rule out 8-bit arithmetic. We rotate that state by a
random orthogonal matrix, folded into the weights, which leaves the model's function as it is (the idea of QuaRot,
Ashkboos et al. 2024). A normalised, rotated state is close to a standard normal, so one fixed range fits every
layer, with no calibration data. The projections that read it are two thirds of the arithmetic.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  # teaches NumPy to read bfloat16
import numpy as np
from safetensors import safe_open

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.eight_bit import Node, linear, quantized
from tellshow_assets.lm.runtime import ops, ov

MAX_CONTEXT = 8192
RANGE = 4.2  # standard deviations; a normal value falls outside once in 37,000
_COMPANIONS = ("generation_config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
f32 = np.float32


def convert(checkpoint: Path, target: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_bytes())
    check_architecture(config)
    config["max_position_embeddings"] = min(config["max_position_embeddings"], MAX_CONTEXT)
    ov.save_model(_Llama(checkpoint, config).model(), target / "openvino_model.xml", compress_to_fp16=False)
    (target / "config.json").write_text(json.dumps(config))
    for name in _COMPANIONS:
        if (checkpoint / name).exists():
            shutil.copyfile(checkpoint / name, target / name)


def check_architecture(config: dict[str, Any]) -> None:
    unusual = any(config.get(name) for name in ("attention_bias", "mlp_bias", "quantization_config"))
    if config.get("model_type") != "llama" or unusual or _rope_type(config) not in {"default", "llama3"}:
        raise StudyError(
            f"The local engine converts only plain Llama checkpoints, and this {config.get('model_type')} "
            'is not one. Name a GGUF or OpenVINO version of it, or use backend = "vllm".'
        )


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    settings = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_theta": config.get("rope_theta", 10_000)} | settings


def _rope_type(config: dict[str, Any]) -> str:
    return _rope(config).get("rope_type") or _rope(config).get("type") or "default"


def _angles(config: dict[str, Any], head_size: int) -> np.ndarray:
    """The rotary angle for each position and dimension."""
    rope = _rope(config)
    frequencies = rope["rope_theta"] ** -(np.arange(0, head_size, 2) / head_size)
    if _rope_type(config) == "llama3":  # slows the waves that are longer than the original context
        turns = rope["original_max_position_embeddings"] * frequencies / (2 * np.pi)
        kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
        frequencies *= kept + (1 - kept) / rope["factor"]
    return np.outer(np.arange(config["max_position_embeddings"]), np.tile(frequencies, 2))


def _input(name: str, shape: list[int], dtype: type) -> Node:
    node = ops.parameter(shape, dtype, name=name)
    node.output(0).set_names({name})
    return node


class _Llama:
    """Builds the graph in the shape that OpenVINO GenAI recognises and turns into paged attention."""

    def __init__(self, checkpoint: Path, config: dict[str, Any]) -> None:
        files = [safe_open(path, "np") for path in sorted(checkpoint.glob("model*.safetensors"))]
        self.files = {name: file for file in files for name in file.keys()}  # noqa: SIM118
        self.config = config
        self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
        self.key_heads = config.get("num_key_value_heads") or self.heads
        self.head_size = config.get("head_dim") or self.width // self.heads
        self.rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(self.width, self.width)))[0].astype(f32)
        self.ids, self.mask, self.positions = (
            _input(name, [-1, -1], np.int64) for name in ("input_ids", "attention_mask", "position_ids")
        )
        self.beams = _input("beam_idx", [-1], np.int32)
        angles = _angles(config, self.head_size)
        self.cos, self.sin = (
            ops.unsqueeze(ops.gather(ops.constant(wave(angles).astype(f32)), self.positions, 0), 1)
            for wave in (np.cos, np.sin)
        )
        past = ops.cum_sum(self.mask, 1, exclusive=True)
        earlier = ops.less_equal(ops.unsqueeze(past, [1, 2]), ops.unsqueeze(self.positions, [1, 3]))
        self.visible = ops.select(earlier, f32(0), f32(-1e9))
        self.writes: list[Node] = []

    def model(self) -> Any:
        state = ops.gather(quantized(self._weights("model.embed_tokens") @ self.rotation), self.ids, 0)
        for layer in range(self.config["num_hidden_layers"]):
            state = ops.add(state, self._attention(state, f"model.layers.{layer}"))
            state = ops.add(state, self._feed_forward(state, f"model.layers.{layer}"))
        head = "lm_head" if "lm_head.weight" in self.files else "model.embed_tokens"
        (logits,) = self._read(state, "model.norm", head)
        logits.output(0).set_names({"logits"})
        return ov.Model([ops.result(logits)], self.writes, [self.ids, self.mask, self.positions, self.beams])

    def _weights(self, name: str) -> np.ndarray:
        return self.files[f"{name}.weight"].get_tensor(f"{name}.weight").astype(f32)

    def _read(self, state: Node, norm: str, *projections: str) -> list[Node]:
        """Normalise the state, round it to 8 bits, and project it. The norm's gains move into the weights."""
        variance = ops.add(ops.reduce_mean(ops.power(state, f32(2)), [-1], True), f32(self.config["rms_norm_eps"]))
        state = ops.multiply(state, ops.divide(f32(1), ops.sqrt(variance)))
        state = ops.multiply(state, np.full((1, 1, self.width), 1 / RANGE, f32))
        low, high = f32(-128 / 127), f32(1)
        state = ops.fake_quantize(state, low, high, low, high, 256)
        gains = self._weights(norm) * RANGE
        return [linear(state, (self._weights(name) * gains) @ self.rotation) for name in projections]

    def _write(self, values: Node, projection: str) -> Node:
        return linear(values, self.rotation.T @ self._weights(projection))

    def _feed_forward(self, state: Node, layer: str) -> Node:
        names = (f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj")
        gate, up = self._read(state, f"{layer}.post_attention_layernorm", *names)
        return self._write(ops.multiply(ops.swish(gate), up), f"{layer}.mlp.down_proj")

    def _attention(self, state: Node, layer: str) -> Node:
        names = (f"{layer}.self_attn.{part}_proj" for part in "qkv")
        queries, keys, values = self._read(state, f"{layer}.input_layernorm", *names)
        attended = ops.scaled_dot_product_attention(
            self._turned(self._split(queries, self.heads)),
            self._with_past(self._turned(self._split(keys, self.key_heads)), f"{layer}.key"),
            self._with_past(self._split(values, self.key_heads), f"{layer}.value"),
            self.visible,
        )
        joined = ops.reshape(ops.transpose(attended, [0, 2, 1, 3]), [0, 0, self.heads * self.head_size], True)
        return self._write(joined, f"{layer}.self_attn.o_proj")

    def _split(self, values: Node, heads: int) -> Node:
        return ops.transpose(ops.reshape(values, [0, 0, heads, self.head_size], True), [0, 2, 1, 3])

    def _turned(self, values: Node) -> Node:
        half, end = self.head_size // 2, np.iinfo(np.int64).max
        first, second = ops.slice(values, [0], [half], [1], [3]), ops.slice(values, [half], [end], [1], [3])
        swapped = ops.concat([ops.multiply(second, f32(-1)), first], -1)
        return ops.add(ops.multiply(values, self.cos), ops.multiply(swapped, self.sin))

    def _with_past(self, values: Node, name: str) -> Node:
        """Append to the cache of earlier tokens, and repeat each head for the queries that share it."""
        info = ov.op.util.VariableInfo()
        info.variable_id, info.data_type = name, ov.Type.f32
        info.data_shape = ov.PartialShape([-1, self.key_heads, -1, self.head_size])
        variable = ov.op.util.Variable(info)
        batch = ops.gather(ops.shape_of(self.ids), [0], 0)
        empty = ops.broadcast(f32(0), ops.concat([batch, np.array([self.key_heads, 0, self.head_size])], 0))
        values = ops.concat([ops.gather(ops.read_value(empty, variable), self.beams, 0), values], 2)
        self.writes.append(ops.assign(values, variable))
        groups = np.array([1, 1, self.heads // self.key_heads, 1, 1])
        repeated = ops.broadcast(ops.unsqueeze(values, 2), groups, broadcast_spec="BIDIRECTIONAL")
        return ops.reshape(repeated, [0, self.heads, -1, self.head_size], True)
