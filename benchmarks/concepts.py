"""The concept tests: their speed beside a scikit-learn loop, and how often they support what isn't there.

Run as `python -m benchmarks.concepts`. The scores are drawn like topic shares, from a sparse Dirichlet.
"""

import time

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.measuring import show
from tellshow_assets.validation.concepts.accuracy import balanced_splits
from tellshow_assets.validation.concepts.compare import compare
from tellshow_assets.validation.concepts.permutation import permutation_test

BOOKS, TOPICS, RESAMPLES, SHUFFLES = 100, 100, 10_000, 200
LOOPED = 500  # fits that are timed, to estimate the whole loop


def study(rng: np.random.Generator, topics: int, most_passages: int = 1) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores and annotations that have nothing to do with each other, though both differ from book to book."""
    books = np.repeat(np.arange(BOOKS), rng.integers(1, most_passages + 1, BOOKS))
    leanings = rng.dirichlet(np.full(topics, 0.1), BOOKS)[books]
    scores = (leanings + rng.dirichlet(np.full(topics, 0.1), len(books))) / 2
    present = rng.random(len(books)) < rng.beta(0.8, 1.2, BOOKS)[books]
    return pd.DataFrame(scores), pd.DataFrame({"present": present, "book": books})


def speed(rng: np.random.Generator) -> list[tuple[str, str]]:
    rows = []
    for most_passages in (30, 1):
        scores, items = study(rng, TOPICS, most_passages)
        started = time.perf_counter()
        compare(scores, items, RESAMPLES)
        rows.append((f"All tests, {TOPICS} topics, {len(items):,} items", f"{time.perf_counter() - started:.1f} s"))
    feature, present = scores[[0]].to_numpy(), items["present"].to_numpy()
    train, test = next(balanced_splits(present, items["book"].to_numpy(), LOOPED))
    started = time.perf_counter()
    for learn, check in zip(train.items, test.items, strict=True):
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(feature[learn], present[learn])
        model.score(feature[check], present[check])
    whole = (time.perf_counter() - started) / LOOPED * TOPICS * RESAMPLES
    return [*rows, (f"A scikit-learn loop, {BOOKS} items, from {LOOPED} fits", f"{whole / 60:.0f} min")]


def share_supported(rng: np.random.Generator, topics: int, most_passages: int, planted: float = 0) -> float:
    """`planted` is added to the first topic where the concept is present. Then only that topic counts."""
    found = []
    for _ in range(SHUFFLES):
        scores, items = study(rng, topics, most_passages)
        scores[0] += planted * items["present"] * rng.exponential(size=len(items))
        p = permutation_test(scores, items["present"].to_numpy(), items["book"].to_numpy(), 1000)["corrected_p"]
        found.append((p[0] if planted else p.min()) <= 0.05)
    return float(np.mean(found))


def main() -> None:
    rng = np.random.default_rng(0)
    rows = speed(rng)
    for unit, most_passages in (("books", 1), ("passages", 30)):
        scores, items = study(rng, 2, most_passages)
        shuffled = (items.assign(present=rng.permutation(items["present"])) for _ in range(SHUFFLES))
        accuracy = np.mean([compare(scores, each, 100)["accuracy"].mean() for each in shuffled])
        rows.append((f"Mean accuracy over {SHUFFLES} shuffles, {unit}", f"{accuracy:.3f}"))
        for topics in (2, 20, 200):
            share = share_supported(rng, topics, most_passages)
            rows.append((f"Unrelated annotations supported, {unit}, {topics} topics", f"{share:.1%}"))
        share = share_supported(rng, TOPICS, most_passages, planted=0.03)
        rows.append((f"A planted topic found among {TOPICS}, {unit}", f"{share:.1%}"))
    show(["measure", "result"], rows)


if __name__ == "__main__":
    main()
