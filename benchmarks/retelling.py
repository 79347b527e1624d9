"""Retelling on this machine's processor, beside transformers and, if $VLLM_PYTHON is set, vLLM's CPU build.

python -m benchmarks.retelling [FOLDER], with $PEERS_PYTHON from an environment that has peers/requirements.txt.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from statistics import fmean

import numpy as np
import psutil
from tabulate import tabulate

from tellshow_assets.corpus.formats import read_book
from tellshow_assets.corpus.passages import cut_paragraphs
from tellshow_assets.folders import SAMPLE
from tellshow_assets.lm.engine import Request, generate
from tellshow_assets.lm.local import LocalEngine, prepare
from tellshow_assets.lm.prompts import BUILT_IN
from tellshow_assets.lm.runtime import ov
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import CHECKPOINT_FILES, Weights, pin
from tellshow_assets.warehouse.cache import Cache

PASSAGES, ONE_AT_A_TIME, COMPARED = 32, 3, 12
NEW_TOKENS = 128
PEERS = Path(__file__).with_name("peers")
PAPER, BATCHED = "The paper's way: a transformers pipeline, bf16", "transformers, 32 at a time, bf16"


def main(folder: Path) -> None:
    if "PEERS_PYTHON" not in os.environ:
        sys.exit(f"Set PEERS_PYTHON to the Python of an environment that has {PEERS / 'requirements.txt'}.")
    lm = LanguageModel()
    with tempfile.TemporaryDirectory() as scratch, closing(Cache(Path(scratch, "cache"))) as cache:
        weights = pin(lm, Path(scratch), cache)
    converted, chats = prepare(lm, weights), [request.messages() for request in requests(folder)]
    job = {"checkpoint": str(weights.fetch(CHECKPOINT_FILES)), "revision": weights.revision}
    job |= {"chats": chats, "new_tokens": NEW_TOKENS}
    transformers = [os.environ["PEERS_PYTHON"], PEERS / "with_transformers.py"]
    typical = sorted(chats, key=lambda chat: len(str(chat)))[(len(chats) - ONE_AT_A_TIME) // 2 :][:ONE_AT_A_TIME]
    results = {
        PAPER: measure(transformers, job | {"batch": 1, "chats": typical}),
        BATCHED: measure(transformers, job | {"batch": 32}),
    }
    if "VLLM_PYTHON" in os.environ:
        results["vLLM's CPU build, bf16, eager"] = measure([os.environ["VLLM_PYTHON"], PEERS / "with_vllm.py"], job)
    results["tellshow, 8-bit"] = measure([sys.executable, "-m", "benchmarks.retelling"], job)
    print(f"{lm.model}, summarize, {os.cpu_count()} cores, loading excluded\n\n{report(results)}\n")
    share, tokens = agreement(converted, results[BATCHED])
    print(f"The 8-bit model's first choice is the bf16 model's for {share:.1%} of {tokens:,} tokens of its answers.")


def requests(folder: Path) -> list[Request]:
    """Passages of nearly full length, from the middle of each book in turn."""
    books = []
    for path in sorted((folder / "books").glob("*.txt"))[:PASSAGES]:
        paragraphs = [paragraph for chapter in read_book(path).chapters for paragraph in chapter.paragraphs]
        texts = [text for text, words in cut_paragraphs(paragraphs, 250) if words >= 180]
        books.append(texts[len(texts) // 2 :])
    prompt, passages = BUILT_IN["summarize"], filter(None, (text for turn in zip_longest(*books) for text in turn))
    return [Request(text, prompt.system, prompt.fill(text), "", NEW_TOKENS, 0) for text in islice(passages, PASSAGES)]


def measure(command: list, job: dict) -> dict:
    """Each contender has a process of its own, so that the peak of memory is its own."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as output:
        given, result = Path(scratch, "job.json"), Path(scratch, "result.json")
        given.write_text(json.dumps(job))
        process, peak = psutil.Popen([*command, given, result], stdout=output, stderr=subprocess.STDOUT), 0
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.2)
        if not result.exists():
            output.seek(0)
            sys.exit(f"{command[-1]} failed:\n{output.read()[-3000:]}")
        return json.loads(result.read_bytes()) | {"peak": peak}


class _FullLength(LocalEngine):
    def _config(self, request: Request, room: int):
        config = super()._config(request, room)
        config.min_new_tokens = config.max_new_tokens
        return config


def ours(job: dict) -> dict:
    lm = LanguageModel()
    asked = [
        Request(str(number), system["content"], user["content"], "", job["new_tokens"], 0)
        for number, (system, user) in enumerate(job["chats"])
    ]
    with closing(_FullLength(lm, Weights(lm.model, job["revision"]))) as engine:
        list(generate(engine, [replace(asked[0], system="", user="Hello.", max_tokens=2)]))
        started = time.perf_counter()
        answers = list(generate(engine, asked))
        return {
            "seconds": time.perf_counter() - started,
            "read": [answer.prompt_tokens for answer in answers],
            "written": [answer.completion_tokens for answer in answers],
        }


def report(results: dict[str, dict]) -> str:
    rates = {name: len(result["read"]) / result["seconds"] for name, result in results.items()}
    rows = [
        [
            name,
            len(result["read"]),
            f"{fmean(result['read']):.0f} + {fmean(result['written']):.0f}",
            f"{rates[name]:.3f}",
            *(f"{rates[name] / rates[other]:.1f}" for other in (PAPER, BATCHED)),
            f"{result['peak'] / 1e9:.1f}",
        ]
        for name, result in results.items()
    ]
    columns = ["engine", "passages", "tokens each", "passages/s", "× the paper's", "× batched", "peak GB"]
    return tabulate(rows, columns, "github", disable_numparse=True)


def agreement(converted: Path, peer: dict) -> tuple[float, int]:
    """Given the peer's answer so far, how often our next token is the peer's. Like the peer, it may not end early."""
    model = ov.Core().compile_model(converted / "openvino_model.xml", "CPU").create_infer_request()
    end, same = json.loads((converted / "config.json").read_bytes())["eos_token_id"], []
    for prompt, answer in islice(zip(peer["prompts"], peer["answers"], strict=True), COMPARED):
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
        main(Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLE)
