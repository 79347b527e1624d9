"""Agreement between annotators, with intervals from a bootstrap over items.

Items that were coded alike are one pattern with a count. Each statistic takes many rows of such counts at once: the
first is the data, and the others are its resamples.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

RESAMPLES = 1000
_UNDEFINED = "Undefined: every value is the same, so chance would agree as often. See percent."


def agreement(codings: pd.DataFrame, order: Sequence[str] | None = None, *, ordinal: bool = False) -> list[dict]:
    """The rows of `agreement` for one code, from its item, annotator and value. An order allows weighted kappas."""
    values, table = _table(codings, order)
    rows = list(_of_all(table.to_numpy(), len(values), ordinal))
    for a, b in combinations(table.columns, 2):
        pairs = table[[a, b]].to_numpy()
        found = _of_pair(pairs[(pairs >= 0).all(axis=1)], len(values), weighted=bool(order))
        rows += [row | {"annotator_a": a, "annotator_b": b} for row in found]
    return rows


def nominal_alpha(codings: pd.DataFrame) -> dict[str, Any] | None:
    """Krippendorff's alpha alone, or None if nothing was coded twice."""
    values, table = _table(codings, None)
    return next(reversed(list(_of_all(table.to_numpy(), len(values), False))), None)


def _table(codings: pd.DataFrame, order: Sequence[str] | None) -> tuple[list[str], pd.DataFrame]:
    """Each value's number by item and annotator, and -1 where there is none."""
    twice = codings[codings.duplicated("item", keep=False)]
    values = list(order or sorted(set(twice["value"])))
    numbered = twice.assign(value=pd.Index(values).get_indexer(twice["value"]))
    return values, numbered.pivot(index="item", columns="annotator", values="value").fillna(-1).astype(int)


def _resampled(items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    patterns, counts = np.unique(items, axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(items), counts / len(items), RESAMPLES)
    return patterns, np.vstack([counts, drawn]) / len(items)


def _of_pair(pairs: np.ndarray, size: int, *, weighted: bool) -> Iterator[dict[str, Any]]:
    if not len(pairs):
        return
    patterns, shares = _resampled(pairs)
    first, second = patterns.T
    yield _row("percent", 100 * (shares @ (first == second)), len(pairs))
    margins = [shares @ np.eye(size)[side] for side in (first, second)]
    steps = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    distances = {"": steps > 0} | ({"_linear": steps, "_quadratic": steps**2} if weighted else {})
    for suffix, distance in distances.items():
        expected = (margins[0] @ distance * margins[1]).sum(axis=1)
        yield _row(f"cohen_kappa{suffix}", _beyond_chance(shares @ distance[first, second], expected), len(pairs))


def _of_all(table: np.ndarray, size: int, ordinal: bool) -> Iterator[dict[str, Any]]:
    if not len(table):
        return
    counts, shares = _resampled(np.stack([(table == value).sum(axis=1) for value in range(size)], axis=1))
    raters = counts.sum(axis=1)
    differing = (raters**2 - (counts**2).sum(axis=1)) / (raters * (raters - 1))
    yield _row("percent", 100 * (1 - shares @ differing), len(table))
    # Where items have different numbers of raters, each item still weighs the same (Gwet's form).
    expected = 1 - ((shares @ (counts / raters[:, None])) ** 2).sum(axis=1)
    yield _row("fleiss_kappa", _beyond_chance(shares @ differing, expected), len(table))
    totals = len(table) * shares @ counts
    total = totals.sum(axis=1)
    if ordinal:  # Krippendorff's ordinal distance is the squared difference of mid-ranks
        ranks = totals.cumsum(axis=1) - totals / 2
        within = raters * (ranks**2 @ counts.T) - (ranks @ counts.T) ** 2
        observed = (shares * within / (raters - 1)).sum(axis=1)
        overall = total * (totals * ranks**2).sum(axis=1) - (totals * ranks).sum(axis=1) ** 2
    else:
        observed, overall = shares @ (differing * raters), total**2 - (totals**2).sum(axis=1)
    varies = (totals > 0).sum(axis=1) > 1
    alpha = _beyond_chance(len(table) * observed, varies * overall / (total - 1))
    yield _row("krippendorff_alpha", alpha, len(table), "ordinal" if ordinal else "nominal")


def _beyond_chance(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """One minus the observed disagreement as a share of that which chance would give."""
    return 1 - observed / np.where(expected > 1e-12, expected, np.nan)


def _row(statistic: str, values: np.ndarray, items: int, note: str | None = None) -> dict[str, Any]:
    row = {"statistic": statistic, "items": items}
    if np.isnan(values[0]):
        return row | {"value": None, "note": _UNDEFINED}
    low, high = np.nanpercentile(values, [2.5, 97.5]) if items > 1 else (None, None)
    return row | {"value": round(float(values[0]), 12), "low": low, "high": high, "note": note}
