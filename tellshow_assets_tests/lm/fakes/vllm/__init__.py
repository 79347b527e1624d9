"""A stand-in for vLLM. It answers with the cards that it sees, and writes what befalls it to $FAKE_VLLM_LOG."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from vllm.v1.engine.exceptions import EngineDeadError

LOG = Path(os.environ["FAKE_VLLM_LOG"])
CARDS = os.environ.get("CUDA_VISIBLE_DEVICES", "")


def _record(event, **details):
    with LOG.open("a") as file:
        file.write(json.dumps({"event": event, "cards": CARDS} | details) + "\n")


def _is_first(event):
    return f'"{event}"' not in LOG.read_text()


def _template(messages, **_):
    if messages[0]["role"] == "system":
        raise ValueError("System role not supported")
    return messages[0]["content"]


class LLM:
    def __init__(self, model, tensor_parallel_size, max_model_len, **_):
        if max_model_len > 8192:
            raise ValueError("max_model_len is greater than the model's")
        defaults = json.loads(Path(model, "generation_config.json").read_bytes())
        self.model_config = SimpleNamespace(
            try_get_generation_config=defaults.copy, get_diff_sampling_param=defaults.copy
        )
        self.llm_engine = self.engine_core = self
        self._waiting = []
        core = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(120)"])  # as vLLM has one
        _record("load", split=tensor_parallel_size, pids=[os.getpid(), core.pid])

    def get_tokenizer(self):
        return SimpleNamespace(apply_chat_template=_template, encode=lambda text, **_: text.split())

    def add_request(self, request_id, prompt, params):
        self._waiting.append((request_id, prompt["prompt_token_ids"][0]))

    def step(self):
        request_id, word = self._waiting.pop(0)
        if word in {"crash", "kill"} and _is_first(word):
            _record(word)
            if word == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise EngineDeadError
        # "two" waits for a second copy of the model, so that one can't do all the work before the other loads.
        while word == "hang" or (word == "two" and LOG.read_text().count('"load"') < 2):
            time.sleep(0.02)
        completion = SimpleNamespace(text=CARDS, finish_reason="stop", token_ids=[1])
        return [SimpleNamespace(request_id=request_id, finished=True, outputs=[completion])]

    def shutdown(self):
        _record("shutdown")
