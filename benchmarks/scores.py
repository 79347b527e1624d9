"""Pairwise precision and recall at the paper's size, beside sparse products that hold every pair."""

import time
import tracemalloc
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.measuring import show
from tellshow_assets.validation.scores.pairwise import pair_scores

PASSAGES, LABELS, BOOKS, THEMES, TAGS = 11_666, 21_096, 732, 27, 600


def synthetic(k: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Random labels and topics, with the counts of the paper's table 6, and books and tags of unequal size."""
    random = np.random.default_rng(1)

    def skewed(kinds: int, size: int) -> np.ndarray:
        odds = 1 / np.arange(5, kinds + 5)
        return np.concatenate([np.arange(kinds), random.choice(kinds, size - kinds, p=odds / odds.sum())])

    passages = np.concatenate([np.arange(PASSAGES), random.integers(PASSAGES, size=LABELS - PASSAGES)])
    tags = skewed(TAGS, LABELS)
    labels = {"passage_id": passages, "book_id": skewed(BOOKS, PASSAGES)[passages], "tag": tags, "theme": tags % THEMES}
    ranked = random.random((PASSAGES, k)).argsort(axis=1)[:, :3]
    topics = {"passage_id": np.arange(PASSAGES).repeat(3), "topic": ranked.ravel(), "rank": [1, 2, 3] * PASSAGES}
    as_text = {"passage_id": str, "book_id": str, "tag": str, "theme": str}
    return pd.DataFrame(labels).astype(as_text).assign(source="a"), pd.DataFrame(topics).astype({"passage_id": str})


def by_sparse_products(labels: pd.DataFrame, topics: pd.DataFrame) -> list[float]:
    def sharing(rows: pd.DataFrame, item: str) -> sparse.csr_array:
        has = sparse.csr_array((np.ones(len(rows), bool), (rows["passage_id"].astype(int), rows[item].astype(int))))
        return has @ has.T

    first, tag = sharing(topics.query("rank == 1"), "topic"), sharing(labels, "tag")
    tests = ((first, sharing(labels, "theme")), (tag, sharing(topics, "topic")))
    return [(among.multiply(hit).nnz - PASSAGES) / (among.nnz - PASSAGES) for among, hit in tests]


def by_tellshow(labels: pd.DataFrame, topics: pd.DataFrame) -> list[float]:
    return pair_scores(labels, topics).loc[["precision", "recall"], "value"].tolist()


def measure(score: Callable[..., list[float]], *frames: pd.DataFrame) -> list[str]:
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        values = score(*frames)
        seconds.append(time.perf_counter() - started)
    tracemalloc.start()
    score(*frames)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{np.median(seconds):.2f}", f"{peak / 1e6:.0f}", *(f"{value:.6f}" for value in values)]


def main() -> None:
    ways = {
        "tellshow: 12 scores with intervals": by_tellshow,
        "SciPy sparse: 2 scores, no interval": by_sparse_products,
    }
    rows = [[k, name, *measure(score, *synthetic(k))] for k in (14, 50, 200) for name, score in ways.items()]
    show(["k", "way", "seconds", "peak MB", "precision", "recall"], rows)


if __name__ == "__main__":
    main()
