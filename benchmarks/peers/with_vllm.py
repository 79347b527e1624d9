"""Retell with vLLM's CPU build in bfloat16. Run by the benchmarks: JOB.json RESULT.json."""

import json
import os
import sys
import time
from pathlib import Path


def main(job: dict) -> dict:
    os.environ.update(
        VLLM_CPU_KVCACHE_SPACE="3",
        VLLM_CPU_OMP_THREADS_BIND="nobind",
        VLLM_HOST_IP="127.0.0.1",
        VLLM_NO_USAGE_STATS="1",
    )
    from vllm import LLM, SamplingParams

    llm = LLM(job["checkpoint"], dtype="bfloat16", max_model_len=1024, enforce_eager=True, gpu_memory_utilization=0.2)
    llm.chat([{"role": "user", "content": "Hello."}], SamplingParams(max_tokens=2))
    prompts = llm.get_tokenizer().apply_chat_template(job["chats"], add_generation_prompt=True, tokenize=False)
    sampling = SamplingParams(temperature=0, max_tokens=job["most"], ignore_eos=bool(job["least"]))
    started = time.perf_counter()
    outputs = llm.generate([prompt + job["start"] for prompt in prompts], sampling)
    return {
        "seconds": time.perf_counter() - started,
        "read": [len(output.prompt_token_ids) for output in outputs],
        "written": [len(output.outputs[0].token_ids) for output in outputs],
        "texts": [output.outputs[0].text for output in outputs],
    }


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(main(json.loads(Path(sys.argv[1]).read_bytes()))))
