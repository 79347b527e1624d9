"""Embed with sentence-transformers. Run by benchmarks.embedding: JOB.json RESULT.json."""

import json
import sys
import time
from pathlib import Path

from sentence_transformers import SentenceTransformer


def main(job: dict) -> dict:
    options = {"device": "cpu", "model_kwargs": {"dtype": job["dtype"]}}
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", **options)
    model.encode(["Loading is not timed."])
    started = time.perf_counter()
    vectors = model.encode(job["texts"])
    return {"seconds": time.perf_counter() - started, "vectors": vectors.tolist()}


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(main(json.loads(Path(sys.argv[1]).read_bytes()))))
