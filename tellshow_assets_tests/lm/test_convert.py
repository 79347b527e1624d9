"""The converted model against a plain forward pass, written from the architecture's definition."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.convert import check_architecture, convert
from tellshow_assets.lm.runtime import ov
from tellshow_assets_tests.lm.tiny import CONFIG, HEADS, KEY_HEADS, LAYERS, WIDTH, WORDS, make_checkpoint

LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
SIZE = WIDTH // HEADS
IDS = np.random.default_rng(1).integers(WORDS, size=96)


def frequency(pair, config):
    plain, scaling = config["rope_theta"] ** (-2 * pair / SIZE), config.get("rope_scaling")
    if not scaling:
        return plain
    low, high = scaling["low_freq_factor"], scaling["high_freq_factor"]
    smooth = np.clip((scaling["original_max_position_embeddings"] / (2 * np.pi / plain) - low) / (high - low), 0, 1)
    return (1 - smooth) * plain / scaling["factor"] + smooth * plain


def forward(folder, config):
    weights = {name.removesuffix(".weight"): value for name, value in load_file(folder / "model.safetensors").items()}
    turns = np.exp(1j * np.outer(np.arange(len(IDS)), [frequency(pair, config) for pair in range(SIZE // 2)]))

    def normed(state, name):
        return state / np.sqrt((state**2).mean(axis=1, keepdims=True) + config["rms_norm_eps"]) * weights[name]

    def turned(values):
        return (values[:, : SIZE // 2] + 1j * values[:, SIZE // 2 :]) * turns

    def attend(query, key, value):
        shares = np.tril(np.exp((turned(query) @ turned(key).conj().T).real / np.sqrt(SIZE)))
        return shares / shares.sum(axis=1, keepdims=True) @ value

    state = weights["model.embed_tokens"][IDS]
    for layer in (f"model.layers.{number}" for number in range(LAYERS)):
        read = normed(state, f"{layer}.input_layernorm")
        queries, keys, values = (
            np.hsplit(read @ weights[f"{layer}.self_attn.{part}_proj"].T, heads)
            for part, heads in zip("qkv", (HEADS, KEY_HEADS, KEY_HEADS), strict=True)
        )
        shared = np.arange(HEADS) * KEY_HEADS // HEADS
        heads = [attend(query, keys[index], values[index]) for query, index in zip(queries, shared, strict=True)]
        state = state + np.hstack(heads) @ weights[f"{layer}.self_attn.o_proj"].T
        read = normed(state, f"{layer}.post_attention_layernorm")
        gate, up = (read @ weights[f"{layer}.mlp.{part}_proj"].T for part in ("gate", "up"))
        state = state + (gate / (1 + np.exp(-gate)) * up) @ weights[f"{layer}.mlp.down_proj"].T
    return normed(state, "model.norm") @ weights.get("lm_head", weights["model.embed_tokens"]).T


def converted_logits(folder):
    """The first tokens are read at once and the rest one by one, so that the cache of earlier tokens is used."""
    target = folder / "converted"
    target.mkdir()
    convert(folder, target)
    model = ov.Core().compile_model(target / "openvino_model.xml", "CPU").create_infer_request()
    logits = []
    for positions in np.split(np.arange(len(IDS)), range(80, len(IDS))):
        mask = np.ones((1, positions[-1] + 1), np.int64)
        logits.append(model.infer([IDS[None, positions], mask, positions[None], np.zeros(1, np.int32)])[0][0])
    return np.vstack(logits)


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("changes", [{}, {"tie_word_embeddings": True}, {"rope_scaling": LLAMA3}], ids=str)
def test_converted_model_computes_the_same_logits(tmp_path, changes):
    found = converted_logits(make_checkpoint(tmp_path, **changes))
    config = json.loads((tmp_path / "config.json").read_bytes())
    assert error(found, forward(tmp_path, config)) < 0.08
    # The bound is tight enough to tell a wrong rotary embedding.
    assert error(found, forward(tmp_path, config | {"rope_theta": 3000})) > 0.16


def test_sums_do_not_overflow_on_a_processor_without_vnni(tmp_path):
    test = f"{__file__}::test_converted_model_computes_the_same_logits[{{}}]"
    older = {"ONEDNN_MAX_CPU_ISA": "AVX2", "OV_CPU_MAX_ISA": "AVX2"}  # read once, so it takes a new process
    command = [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path}", test]
    result = subprocess.run(command, env=os.environ | older, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    "changes", [{"model_type": "qwen2"}, {"attention_bias": True}, {"rope_scaling": {"type": "yarn"}}], ids=str
)
def test_other_architectures_are_refused(changes):
    with pytest.raises(StudyError, match="GGUF or OpenVINO"):
        check_architecture(CONFIG | changes)
