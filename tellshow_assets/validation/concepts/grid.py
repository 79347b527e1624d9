"""The two-sample search that Schröter and Du propose in section 4: choose on one half, and report on the other."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from tellshow_assets.core.digests import digest
from tellshow_assets.validation.concepts.compare import compare

SEARCH_RESAMPLES = 500  # enough to rank by; the winner's test takes the study's number


def halves(items: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Books go to the two halves in turn, by their share of the concept and then by lot. No score has a say."""
    shares = items.groupby("book")["present"].mean()
    ordered = sorted(shares.index, key=lambda book: (shares[book], digest(book)))
    in_first = items["book"].isin(ordered[::2])
    return items[in_first], items[~in_first]


def search(models: Iterable[tuple[dict[str, Any], pd.DataFrame]], items: pd.DataFrame, resamples: int) -> list[dict]:
    """Each model's best topic. `models` gives a description, and scores by item with a column for each topic."""
    first, second = halves(items)
    found = []
    for described, scores in models:
        tests = compare(scores, first, SEARCH_RESAMPLES).set_axis(scores.columns)
        # A topic that is lower where the concept is present may classify well, but can't stand for it.
        if "accuracy" in tests and len(higher := tests.query("statistic > 0").dropna(subset="accuracy")):
            best = higher.sort_values(["accuracy", "statistic"]).iloc[-1]
            row = described | {"topic": best.name, "search_accuracy": best["accuracy"], "chosen": False}
            found.append(((best["accuracy"], best["statistic"]), row, scores[[best.name]].reindex(second.index)))
    if found:
        _, winner, held_out = max(found, key=lambda each: each[0])
        test = compare(held_out, second, resamples).iloc[0]
        names = {"yes": "n_yes", "no": "n_no", "accuracy": "accuracy", "welch_t": "welch_t", "p": "permutation_p"}
        winner.update({f"test_{name}": test.get(column) for name, column in names.items()}, chosen=True)
    return [row for _, row, _ in found]
