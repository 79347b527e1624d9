"""Retelling on this machine's processor, beside transformers and, if $VLLM_PYTHON is set, vLLM's CPU build."""

import json
import os
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.library import passages
from benchmarks.measuring import contend, corpus_folder, peer, show
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.record import Record
from tellshow_assets.lm.eight_bit import PROPERTIES
from tellshow_assets.lm.engine import Request, generate
from tellshow_assets.lm.local import LocalEngine, prepare
from tellshow_assets.lm.prompts import BUILT_IN
from tellshow_assets.lm.runtime import ov
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import CHECKPOINT_FILES, Weights, pin

PASSAGES, ONE_AT_A_TIME, COMPARED = 32, 3, 12
NEW_TOKENS = 128


def default_weights() -> Weights:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Cache(Path(scratch, "cache"))) as cache,
        Record(Path(scratch, "record")) as record,
    ):
        return pin(LanguageModel(), Path(scratch), cache, record)


def job_for(prompt: str, texts: list[str], new_tokens: int | None = None) -> dict:
    """What a contender is asked. With `new_tokens`, every answer has exactly so many."""
    asked, weights = BUILT_IN[prompt], default_weights()
    return {
        "checkpoint": str(weights.fetch(CHECKPOINT_FILES)),
        "chats": [Request("", asked.system, asked.fill(text), "", 0, 0).messages() for text in texts],
        "start": asked.start,
        "least": new_tokens or 0,
        "most": new_tokens or asked.max_tokens,
    }


def main() -> None:
    converted = prepare(LanguageModel(), default_weights())
    job = job_for("summarize", [text for _, text in passages(corpus_folder(), PASSAGES)], NEW_TOKENS)
    by_length = sorted(job["chats"], key=lambda chat: len(str(chat)))
    typical = by_length[(len(by_length) - ONE_AT_A_TIME) // 2 :][:ONE_AT_A_TIME]
    results = {
        "tellshow, 8-bit": contend([sys.executable, "-m", "benchmarks.retelling"], job),
        "The paper's way: a transformers pipeline, bf16": peer("transformers", job | {"batch": 1, "chats": typical}),
        "transformers, 32 at a time, bf16": (batched := peer("transformers", job | {"batch": 32})),
    }
    if "VLLM_PYTHON" in os.environ:
        results["vLLM's CPU build, bf16, eager"] = peer("vllm", job, "VLLM_PYTHON")
    report(results)
    share, tokens = agreement(converted, batched)
    print(f"The 8-bit model's first choice is the bf16 model's for {share:.1%} of {tokens:,} tokens of its answers.\n")


class _FullLength(LocalEngine):
    def _config(self, request: Request, room: int):
        config = super()._config(request, room)
        config.min_new_tokens = config.max_new_tokens
        return config


def ours(job: dict) -> dict:
    asked = [
        Request(str(number), system["content"], user["content"], "", job["most"], 0)
        for number, (system, user) in enumerate(job["chats"])
    ]
    with closing(_FullLength(LanguageModel(), default_weights())) as engine:
        list(generate(engine, [replace(asked[0], system="", user="Hello.", max_tokens=2)]))
        started = time.perf_counter()
        answers = list(generate(engine, asked))
        return {
            "seconds": time.perf_counter() - started,
            "read": [answer.prompt_tokens for answer in answers],
            "written": [answer.completion_tokens for answer in answers],
        }


def report(results: dict[str, dict]) -> None:
    """The first result is ours."""
    rates = [len(result["read"]) / result["seconds"] for result in results.values()]
    rows = [
        [
            name,
            len(result["read"]),
            f"{fmean(result['read']):.0f} + {fmean(result['written']):.0f}",
            f"{rate:.3f}",
            f"{rates[0] / rate:.2f}",
            f"{result['gigabytes']:.1f}",
        ]
        for (name, result), rate in zip(results.items(), rates, strict=True)
    ]
    show(["engine", "passages", "tokens each", "passages/s", "× tellshow's time", "peak GB"], rows)


def agreement(converted: Path, theirs: dict) -> tuple[float, int]:
    """Given the peer's answer so far, how often our next token is the peer's. Like the peer, it may not end early."""
    model = ov.Core().compile_model(converted / "openvino_model.xml", "CPU", PROPERTIES).create_infer_request()
    end, same = json.loads((converted / "config.json").read_bytes())["eos_token_id"], []
    for prompt, answer in islice(zip(theirs["prompts"], theirs["answers"], strict=True), COMPARED):
        ids = np.array([prompt + answer[:-1]])
        model.reset_state()
        logits = model.infer([ids, np.ones_like(ids), np.arange(ids.size)[None], np.zeros(1, np.int32)])[0][0]
        logits[:, end] = -np.inf
        same += list(logits[-len(answer) :].argmax(axis=1) == answer)
    return fmean(same), len(same)


if __name__ == "__main__":
    if len(sys.argv) == 3:  # as a contender
        Path(sys.argv[2]).write_text(json.dumps(ours(json.loads(Path(sys.argv[1]).read_bytes()))))
    else:
        main()
