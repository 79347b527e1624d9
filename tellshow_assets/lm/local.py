"""The local engine: OpenVINO GenAI with continuous batching, on this machine's processor."""

import json
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from tokenizers import Tokenizer

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.downloads import make_once
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log
from tellshow_assets.lm.convert import MAX_CONTEXT, check_architecture, convert
from tellshow_assets.lm.eight_bit import PROPERTIES
from tellshow_assets.lm.engine import Answer, Finish, Request, chat_text, takes_system_role
from tellshow_assets.lm.quality import is_looping
from tellshow_assets.lm.runtime import genai, ov
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import CHECKPOINT_FILES, SMALL_FILES, Weights

SMALL_MODEL = 0.6e9  # bytes; 1 GB of attention cache fills all slots of such a model, and larger ones get 2
_NO_PART_OF_IT = ("core/errors.py",)  # a new wording there shouldn't leave another converted model on the disk
TOKENS_A_STEP = 1024
LOOP_CHECKS = range(160, 2**20, 32)  # the lengths in tokens at which an answer is checked for a loop
CUT_LOOP = "The answer was cut short, since it was looping."


def prepare(lm: LanguageModel, weights: Weights) -> Path:
    """A GGUF file or a folder that OpenVINO can open. A checkpoint is converted the first time."""
    gguf = lm.file or "*[qQ]8_0.gguf"
    path = weights.fetch([gguf] if lm.file else [*SMALL_FILES, "openvino_*", gguf])
    if path.is_file() or (not lm.file and (path / "openvino_model.xml").exists()):
        return path
    files = sorted(path.glob(gguf)) or ([] if lm.file else sorted(path.glob("*.gguf")))
    if len(files) == 1:
        return files[0]
    if not lm.file and (path / "config.json").exists():
        check_architecture(json.loads((path / "config.json").read_bytes()))  # before gigabytes are fetched
        if any(weights.fetch(CHECKPOINT_FILES).glob("model*.safetensors")):
            return _converted(path, weights.revision)
    raise StudyError(
        f"{lm.model} has no safetensors checkpoint with its config.json, no OpenVINO model and no single file "
        f"like {gguf}. For a GGUF repository, name one of its files with `file`."
    )


def _converted(checkpoint: Path, revision: str) -> Path:
    def fill(target: Path) -> None:
        log.info("Converting the model for this processor (once)")
        try:
            convert(checkpoint, target)
        except (SafetensorError, KeyError) as error:
            raise StudyError(
                f"{checkpoint} can't be converted, since a file is damaged or missing ({error}). Fetch it again."
            ) from error

    if not (checkpoint / "tokenizer.json").exists():
        raise StudyError(f"{checkpoint} needs tokenizer.json beside its weights.")
    return make_once(f"lm-{revision[:16]}-{code_digest(convert, _NO_PART_OF_IT)[:8]}", fill)


@dataclass
class _Running:
    handle: Any
    request: Request
    known: dict[str, Any]  # of its answer
    tokens: list[int] = field(default_factory=list)


class LocalEngine:
    slots = 48

    def __init__(self, lm: LanguageModel, weights: Weights) -> None:
        path = prepare(lm, weights)
        scheduler = genai.SchedulerConfig()
        size = sum(file.stat().st_size for file in ([path] if path.is_file() else path.glob("*.bin")))
        scheduler.cache_size, scheduler.max_num_batched_tokens = 1 if size < SMALL_MODEL else 2, TOKENS_A_STEP
        scheduler.enable_prefix_caching = True  # the instruction before the passage is read only once
        try:
            self._pipeline = genai.ContinuousBatchingPipeline(path, scheduler, "CPU", PROPERTIES | _cache_precision())
        except RuntimeError as error:
            raise StudyError(
                f"OpenVINO can't open {path}: {str(error).strip().splitlines()[-1]} If the file is damaged, "
                "delete it. Otherwise try another version of the model, such as its Q8_0 GGUF."
            ) from error
        self._chat = self._pipeline.get_tokenizer()
        if not self._chat.chat_template:
            raise StudyError(f"{lm.model} has no chat template. Name its Instruct version instead.")
        own = path / "tokenizer.json"
        self._tokenizer = Tokenizer.from_file(str(own)) if own.exists() else None
        config = json.loads((path / "config.json").read_bytes()) if (path / "config.json").exists() else {}
        self._context = config.get("max_position_embeddings", MAX_CONTEXT)
        # A checkpoint's generation_config.json may be missing, or lack the token that ends a chat's turn.
        self._ends = set(self._encode(self._chat.get_eos_token())) if self._tokenizer else set()
        self._has_system_role = takes_system_role(self._render)
        self._numbers = count()
        self._running: dict[str, _Running] = {}

    def exchange(self, requests: list[Request]) -> list[Answer]:
        answers = [answer for request in requests if (answer := self._add(request))]
        if self._running:
            self._pipeline.step()
        ended = [answer for running in self._running.values() if (answer := self._answer_so_far(running))]
        for answer in ended:
            del self._running[answer.key]
        return answers + ended

    def _add(self, request: Request) -> Answer | None:
        text, note = chat_text(request, self._render, has_system_role=self._has_system_role)
        ids = self._encode(text)
        if len(ids) >= self._context:
            return Answer(request.key, "too_long", prompt_tokens=len(ids))
        config = self._config(request, room=self._context - len(ids))
        handle = self._pipeline.add_request(next(self._numbers), ov.Tensor(np.array([ids], np.int64)), config)
        sampling = request.sampling() | {"max_tokens": config.max_new_tokens, "temperature": 0}
        if config.do_sample:
            sampling |= {"temperature": round(config.temperature, 4), "top_p": round(config.top_p, 4)}
        known = {"prompt_tokens": len(ids), "sampling": sampling, "note": note}
        self._running[request.key] = _Running(handle, request, known)
        return None

    def _render(self, messages: list[dict[str, str]]) -> str:
        return self._chat.apply_chat_template(messages, True, extra_context={"enable_thinking": False})

    def _config(self, request: Request, room: int) -> Any:
        config = self._pipeline.get_config()
        config.max_new_tokens, config.rng_seed = min(request.max_tokens, room), request.seed
        config.stop_token_ids = {token for token in config.stop_token_ids | self._ends if token >= 0}  # -1: unknown
        config.eos_token_id = max(config.stop_token_ids, default=-1)
        if request.temperature is not None:
            config.do_sample, config.temperature = request.temperature > 0, request.temperature or 1
        if request.top_p is not None:
            config.top_p = request.top_p
        return config

    def _answer_so_far(self, running: _Running) -> Answer | None:
        """The answer, if it has ended. A loop is ended here: it would run to the limit, and then be left out."""
        handle, tokens, known = running.handle, running.tokens, running.known
        finish: Finish = "length"
        while handle.can_read():
            for output in handle.read().values():
                tokens += output.generated_ids
                finish = "stop" if output.finish_reason == genai.GenerationFinishReason.STOP else "length"
        if handle.get_status() == genai.GenerationStatus.RUNNING:
            if not (len(tokens) in LOOP_CHECKS and is_looping(self._decode(tokens))):
                return None
            handle.stop()
            known = known | {"note": CUT_LOOP}
        elif handle.get_status() != genai.GenerationStatus.FINISHED:  # dropped: it can't fit the cache
            return Answer(running.request.key, "too_long", **known)
        text = running.request.start + self._decode(tokens)
        return Answer(running.request.key, finish, text, completion_tokens=len(tokens), **known)

    def _decode(self, tokens: list[int]) -> str:
        return (self._tokenizer or self._chat).decode(tokens)

    def _encode(self, text: str) -> list[int]:
        if self._tokenizer:
            return self._tokenizer.encode(text, add_special_tokens=False).ids
        return self._chat.encode(text, add_special_tokens=False).input_ids.data[0].tolist()

    def close(self) -> None:
        self._running.clear()
        del self._pipeline


def _cache_precision() -> dict[str, str]:
    """OpenVINO's 8-bit attention cache rounds by how a prompt was cut into steps, so answers would vary by batch."""
    is_bf16 = ov.Core().get_property("CPU", "INFERENCE_PRECISION_HINT") == ov.Type.bf16
    return {"KV_CACHE_PRECISION": "bf16" if is_bf16 else "f16"}
