"""The adapter's calls against the source of the pinned vLLM, which `make test` unpacks but never imports."""

import ast
import sys
from functools import cache
from pathlib import Path

import pytest

from tellshow_assets.core.folders import PACKAGE
from tellshow_assets.lm.engine import Request
from tellshow_assets.lm.vllm import _ENVIRONMENT

SOURCE = Path(sys.prefix, "vllm-source", "vllm")
ADAPTER = ast.parse((PACKAGE / "lm/vllm.py").read_bytes())
pytestmark = pytest.mark.skipif(not SOURCE.exists(), reason="`make test` unpacks vLLM's source")
TEMPLATE_OPTIONS = ("tokenize", "add_generation_prompt", "enable_thinking")  # vLLM hands these on to transformers

# What each of the adapter's expressions is in vLLM.
CLASSES = {
    "self._llm": ("entrypoints/llm.py", "LLM"),
    "self._llm.model_config": ("config/model.py", "ModelConfig"),
    "self._llm.llm_engine": ("v1/engine/llm_engine.py", "LLMEngine"),
    "self._llm.llm_engine.engine_core": ("v1/engine/core_client.py", "EngineCoreClient"),
    "self._tokenizer": ("tokenizers/protocol.py", "TokenizerLike"),
    "RequestOutputKind": ("sampling_params.py", "RequestOutputKind"),
    "params": ("sampling_params.py", "SamplingParams"),
    "output": ("outputs.py", "RequestOutput"),
    "completion": ("outputs.py", "CompletionOutput"),
}


@cache
def members(file, name):
    """A class's methods, fields and attributes."""
    (found,) = (node for node in ast.parse((SOURCE / file).read_bytes()).body if getattr(node, "name", "") == name)
    stored = (node for node in ast.walk(found) if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
    assigned = {node.attr: None for node in stored if ast.unparse(node.value) == "self"}
    targets = (target for node in found.body for target in getattr(node, "targets", [getattr(node, "target", None)]))
    fields = {target.id: None for target in targets if target}
    return assigned | fields | {node.name: node for node in found.body if isinstance(node, ast.FunctionDef)}


def calls(name):
    return [node for node in ast.walk(ADAPTER) if isinstance(node, ast.Call) and ast.unparse(node.func) == name]


def assert_fits(call, function, further=()):
    positional = [argument.arg for argument in function.args.args[1:]]
    named = {keyword.arg for keyword in call.keywords}
    required = positional[: len(positional) - len(function.args.defaults)]
    assert len(call.args) <= len(positional)
    assert named <= {*positional[len(call.args) :], *(argument.arg for argument in function.args.kwonlyargs), *further}
    assert named >= set(required[len(call.args) :])


@pytest.mark.parametrize("owner", CLASSES)
def test_attributes_exist_and_calls_fit(owner):
    known = members(*CLASSES[owner])
    used = {
        node.attr for node in ast.walk(ADAPTER) if isinstance(node, ast.Attribute) and ast.unparse(node.value) == owner
    }
    assert used
    assert used <= known.keys()
    for name in used:
        for call in calls(f"{owner}.{name}"):
            assert_fits(call, known[name], TEMPLATE_OPTIONS if name == "apply_chat_template" else ())


def test_the_model_is_loaded_with_known_arguments():
    (call,) = calls("LLM")
    assert_fits(call, members(*CLASSES["self._llm"])["__init__"], members("engine/arg_utils.py", "EngineArgs"))


def test_sampling_and_prompts_use_known_fields():
    (call,) = calls("SamplingParams")
    named = {keyword.arg for keyword in call.keywords if keyword.arg} | set(
        Request("", "", "", "", 1, 1, 1, 1).sampling()
    )
    assert named <= members(*CLASSES["params"]).keys()
    (added,) = calls("self._llm.llm_engine.add_request")
    assert {key.value for key in added.args[1].keys} <= members("inputs/llm.py", "TokensPrompt").keys()


def test_imports_and_environment_variables_exist():
    imports = [
        node for node in ast.walk(ADAPTER) if isinstance(node, ast.ImportFrom) and node.module.startswith("vllm.")
    ]
    assert imports
    for node in imports:
        source = SOURCE.joinpath(*node.module.split(".")[1:]).with_suffix(".py").read_text("utf-8")
        assert all(f"class {alias.name}(" in source for alias in node.names)
    assert all(
        f'"{name}"' in (SOURCE / "envs.py").read_text("utf-8") for name in [*_ENVIRONMENT, "VLLM_NO_USAGE_STATS"]
    )
