"""Embedding passages beside sentence-transformers, with the same model. Loading is not timed."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.library import passages
from benchmarks.measuring import corpus_folder, peer, show
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.record import Record
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import pin
from tellshow_assets.topics.embedding import Embedder, unit
from tellshow_assets.topics.settings import Showtell

SIZES = (100, 1500)
WORDS = 160  # so that nearly all fit in 256 tokens: sentence-transformers drops the rest, which tellshow reads


def ours(texts: list[str]) -> tuple[np.ndarray, float]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Cache(Path(scratch, "cache"))) as cache,
        Record(Path(scratch, "record")) as record,
    ):
        embedder = Embedder(pin(LanguageModel(model=Showtell().model), Path(scratch), cache, record))
        embedder.embed(["Loading is not timed."], cache)
        started = time.perf_counter()
        return embedder.embed(texts, cache), time.perf_counter() - started


def main() -> None:
    rows = []
    for size in SIZES:
        texts = [" ".join(text.split()[:WORDS]) for _, text in passages(corpus_folder(), size)]
        vectors, seconds = ours(texts)
        rows.append([len(texts), "tellshow, with storing", f"{len(texts) / seconds:.0f}", "", ""])
        for dtype in ("float32", "bfloat16"):
            found = peer("sentence_transformers", {"texts": texts, "dtype": dtype})
            cosine = np.median((vectors * unit(np.array(found["vectors"]))).sum(axis=1))
            figures = f"{len(texts) / found['seconds']:.0f}", f"{found['seconds'] / seconds:.1f}", f"{cosine:.4f}"
            rows.append([len(texts), f"sentence-transformers, {dtype}", *figures])
    show(["texts", "embedder", "texts/s", "× tellshow's time", "median cosine with tellshow"], rows)


if __name__ == "__main__":
    main()
