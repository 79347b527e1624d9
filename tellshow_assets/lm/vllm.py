"""The vLLM engine, on the cards that its worker process can see."""

from dataclasses import replace
from functools import partial
from typing import Any

from tellshow_assets.lm.engine import Answer, Request, chat_text
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import CHECKPOINT_FILES, Weights


class VllmEngine:
    slots = 256

    def __init__(self, lm: LanguageModel, weights: Weights) -> None:
        from vllm import LLM

        self._llm = LLM(
            model=str(weights.fetch(CHECKPOINT_FILES)),
            tensor_parallel_size=lm.gpus or 1,
            max_model_len=lm.context,
            gpu_memory_utilization=lm.gpu_memory_utilization,
            enforce_eager=lm.enforce_eager,
            trust_remote_code=False,
        )
        self._tokenizer, self._context = self._llm.get_tokenizer(), lm.context
        self._running: dict[str, Answer] = {}

    def exchange(self, requests: list[Request]) -> list[Answer]:
        answers = [answer for request in requests if (answer := self._add(request))]
        outputs = self._llm.llm_engine.step() if self._running else []
        return answers + [self._answer(output) for output in outputs if output.finished]

    def _add(self, request: Request) -> Answer | None:
        from vllm.sampling_params import RequestOutputKind

        render = partial(
            self._tokenizer.apply_chat_template,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        text, note = chat_text(request, render)
        ids = self._tokenizer.encode(text, add_special_tokens=False)
        if len(ids) >= self._context:  # vLLM would raise, and lose the other requests
            return Answer(request.key, "too_long", prompt_tokens=len(ids))
        params = self._params(request, output_kind=RequestOutputKind.FINAL_ONLY)
        self._llm.llm_engine.add_request(request.key, {"prompt_token_ids": ids}, params)
        sampling = request.sampling() | {"temperature": params.temperature, "top_p": params.top_p}
        self._running[request.key] = Answer(request.key, "stop", request.start, len(ids), None, sampling, note=note)
        return None

    def _params(self, request: Request, output_kind: Any) -> Any:
        from vllm import SamplingParams

        # Any SamplingParams replaces all of the model's own defaults, so we start from those.
        defaults = self._llm.model_config.get_diff_sampling_param()
        return SamplingParams(**defaults | request.sampling(), output_kind=output_kind)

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
