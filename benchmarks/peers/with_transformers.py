"""Retell with transformers in bfloat16. Run by the benchmarks: JOB.json RESULT.json."""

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
    started = time.perf_counter()
    outputs = generator(job["chats"], max_new_tokens=job["most"], min_new_tokens=job["least"], **options)
    seconds = time.perf_counter() - started
    prompts = generator.tokenizer.apply_chat_template(job["chats"], add_generation_prompt=True, return_dict=False)
    starts = [  # a batch's prompts are padded to its longest
        max(map(len, prompts[number - number % job["batch"] :][: job["batch"]])) for number in range(len(prompts))
    ]
    answers = [output[0]["generated_token_ids"][start:] for output, start in zip(outputs, starts, strict=True)]
    found = {"seconds": seconds, "read": list(map(len, prompts)), "written": list(map(len, answers))}
    texts = generator.tokenizer.batch_decode(answers, skip_special_tokens=True)
    return found | {"prompts": prompts, "answers": answers, "texts": texts}


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(main(json.loads(Path(sys.argv[1]).read_bytes()))))
