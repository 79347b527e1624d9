"""Retell with transformers in bfloat16. Run by benchmarks.retelling: JOB.json RESULT.json."""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import pipeline


def main(job: dict) -> dict:
    generator = pipeline("text-generation", job["checkpoint"], dtype=torch.bfloat16, device="cpu")
    generator.tokenizer.padding_side = "left"
    options = {"do_sample": False, "batch_size": job["batch"], "return_tensors": True}
    generator([[{"role": "user", "content": "Hello."}]], max_new_tokens=2, **options)
    new = job["new_tokens"]
    started = time.perf_counter()
    outputs = generator(job["chats"], max_new_tokens=new, min_new_tokens=new, **options)
    seconds = time.perf_counter() - started
    prompts = generator.tokenizer.apply_chat_template(job["chats"], add_generation_prompt=True, return_dict=False)
    answers = [output[0]["generated_token_ids"][-new:] for output in outputs]
    read, written = list(map(len, prompts)), list(map(len, answers))
    return {"seconds": seconds, "read": read, "written": written, "prompts": prompts, "answers": answers}


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(main(json.loads(Path(sys.argv[1]).read_bytes()))))
