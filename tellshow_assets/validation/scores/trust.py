"""Can a topic be trusted? Whether other seeds find it too, and whether it is only one book's.

A topic's passages are those whose strongest topic it is. `strongest` has that topic's number by passage id.
"""

import numpy as np
import pandas as pd

from tellshow_assets.topics.result import Fit

COMPARED = 20_000  # passages: enough for a correlation, and few enough to hold for every seed


def strongest_topics(fit: Fit) -> pd.Series:
    return pd.Series(fit.weights.argmax(axis=1) + 1, fit.passage_ids)[fit.weights.any(axis=1)]


def profile(fit: Fit) -> np.ndarray:
    """Passages by topics, scaled so that the product of two columns is their correlation. It is 0 for a flat topic."""
    weights = fit.weights[np.argsort(fit.passage_ids)[:COMPARED]].astype(float)  # ids are hashes
    centred = weights - weights.mean(axis=0)
    return (centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-6)).astype(np.float32)


def match_topics(ours: np.ndarray, theirs: np.ndarray) -> pd.DataFrame:
    """Pair the topics of two seeds' profiles one to one, so that the sum of their correlations is greatest."""
    from scipy.optimize import linear_sum_assignment

    correlations = np.clip(ours.T @ theirs, -1, 1).astype(float)
    a, b = linear_sum_assignment(correlations, maximize=True)
    return pd.DataFrame({"topic": a + 1, "other_topic": b + 1, "correlation": correlations[a, b]})


def ownership(strongest: pd.Series, passages: pd.DataFrame, k: int) -> pd.DataFrame:
    """By topic: its passages and books, and the book and the author that have most of them.

    `passages` has each passage's book_id and author, by passage id.
    """
    rows = passages.loc[strongest.index].assign(topic=strongest)
    owned = rows.groupby("topic")["book_id"].agg(passages="size", books="nunique")
    owned = owned.reindex(pd.RangeIndex(1, k + 1, name="topic"), fill_value=0)
    for column, share in (("book_id", "book_share"), ("author", "author_share")):
        counts = rows.groupby(["topic", column]).size().sort_values(ascending=False, kind="stable")
        most = counts.groupby("topic").head(1).rename("count").reset_index(column)
        owned = owned.assign(**{column: most[column], share: most["count"] / owned["passages"]})
    return owned
