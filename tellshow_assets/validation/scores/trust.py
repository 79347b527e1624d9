"""Can a topic be trusted? Whether other seeds find it too, and whether it is only one book's.

A topic's passages are those whose strongest topic it is. `strongest` has that topic's number by passage id.
"""

import numpy as np
import pandas as pd

from tellshow_assets.topics.result import Fit


def strongest_topics(fit: Fit) -> pd.Series:
    return pd.Series(fit.weights.argmax(axis=1) + 1, fit.passage_ids)[fit.weights.any(axis=1)]


def match_topics(strongest: pd.Series, other: pd.Series, k: int) -> pd.DataFrame:
    """Pair two seeds' topics one to one, so that the sum of their passages' Jaccard overlaps is greatest."""
    from scipy.optimize import linear_sum_assignment

    a, b = (topics.to_numpy() - 1 for topics in strongest.align(other, join="inner"))
    both = np.bincount(a * k + b, minlength=k * k).reshape(k, k)
    overlap = both / np.maximum(both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both, 1)
    ours, theirs = linear_sum_assignment(overlap, maximize=True)
    return pd.DataFrame({"topic": ours + 1, "other_topic": theirs + 1, "overlap": overlap[ours, theirs]})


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
