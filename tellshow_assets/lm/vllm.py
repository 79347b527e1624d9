"""The vLLM engine, on the cards that its worker process can see."""

import os
from dataclasses import replace
from typing import Any

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.engine import Answer, EngineDiedError, Request, chat_text, takes_system_role
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import CHECKPOINT_FILES, Weights

_ENVIRONMENT = {
    "VLLM_WORKER_MULTIPROC_METHOD": "spawn",
    "VLLM_HOST_IP": "127.0.0.1",  # a copy of the model never spans machines
    "VLLM_LOGGING_LEVEL": "ERROR",
}


class VllmEngine:
    slots = 256

    def __init__(self, lm: LanguageModel, weights: Weights) -> None:
        os.environ.update(_ENVIRONMENT | dict(os.environ))
        from vllm import LLM

        folder = weights.fetch(CHECKPOINT_FILES)
        try:
            self._llm = LLM(
                model=str(folder),
                tensor_parallel_size=lm.gpus or 1,
                max_model_len=lm.context,
                gpu_memory_utilization=lm.gpu_memory_utilization,
                enforce_eager=lm.enforce_eager,
                trust_remote_code=False,
            )
        except Exception as error:  # vLLM raises its own errors, pydantic's and torch's
            raise StudyError(
                f"vLLM can't load {lm.model}: {' '.join(str(error).split())[:400]} If memory is short, end other "
                "programs on the card, or in study.toml lower `context` or raise `gpus`."
            ) from error
        self._tokenizer, self._context = self._llm.get_tokenizer(), lm.context
        if not getattr(self._tokenizer, "chat_template", True):
            raise StudyError(f"{lm.model} has no chat template. Name its Instruct version instead.")
        self._has_system_role = takes_system_role(self._render)
        # Any SamplingParams replaces all of the model's own defaults, so we start from those. A model that doesn't
        # ask for sampling is greedy, as in transformers and the local engine, where vLLM would sample at 1.
        samples = self._llm.model_config.try_get_generation_config().get("do_sample")
        self._defaults = {"temperature": 1.0 if samples else 0.0} | self._llm.model_config.get_diff_sampling_param()
        self._running: dict[str, Answer] = {}

    def exchange(self, requests: list[Request]) -> list[Answer]:
        from vllm.v1.engine.exceptions import EngineDeadError

        try:
            answers = [answer for request in requests if (answer := self._add(request))]
            outputs = self._llm.llm_engine.step() if self._running else []
        except EngineDeadError as error:
            raise EngineDiedError(str(error)) from error
        return answers + [self._answer(output) for output in outputs if output.finished]

    def _add(self, request: Request) -> Answer | None:
        text, note = chat_text(request, self._render, has_system_role=self._has_system_role)
        ids = self._tokenizer.encode(text, add_special_tokens=False)
        if len(ids) >= self._context:  # vLLM would raise, and lose the other requests
            return Answer(request.key, "too_long", prompt_tokens=len(ids))
        params = self._params(request)
        self._llm.llm_engine.add_request(request.key, {"prompt_token_ids": ids}, params)
        sampling = request.sampling() | {"temperature": params.temperature, "top_p": params.top_p}
        self._running[request.key] = Answer(request.key, "stop", request.start, len(ids), None, sampling, note=note)
        return None

    def _render(self, messages: list[dict[str, str]]) -> str:
        return self._tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )

    def _params(self, request: Request) -> Any:
        from vllm.sampling_params import RequestOutputKind, SamplingParams

        return SamplingParams(**self._defaults | request.sampling(), output_kind=RequestOutputKind.FINAL_ONLY)

    def _answer(self, output: Any) -> Answer:
        begun, completion = self._running.pop(output.request_id), output.outputs[0]
        return replace(
            begun,
            finish_reason=completion.finish_reason if completion.finish_reason in {"stop", "length"} else "error",
            text=begun.text + completion.text,
            completion_tokens=len(completion.token_ids),
        )

    def close(self) -> None:
        self._llm.llm_engine.engine_core.shutdown()
