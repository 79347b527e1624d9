"""Choosing the number of topics without labels."""

import pandas as pd

STABLE = 0.5
ONE_BOOK = 0.5
MIN_BOOKS = 5  # among fewer, a shared theme may well have half of its passages in one
FAMILY = ["method", "lm", "prompt", "repeat"]


def is_sound(topics: pd.DataFrame, books: int) -> pd.Series:
    """Null where the stability is unknown."""
    sound = (topics["stability"] >= STABLE) & ((topics["book_share"] <= ONE_BOOK) | (books < MIN_BOOKS))
    return sound.astype("boolean").mask(topics["stability"].isna())


def sweep(topics: pd.DataFrame) -> pd.DataFrame:
    """One row for each family of models and k. `topics` has the rows of `topic_trust` beside their models'.

    The recommended k has the most sound topics, and is the smaller of two that tie.
    """
    rows = topics.groupby([*FAMILY, "k"], dropna=False).agg(
        seeds=("model_id", "nunique"),
        stability=("stability", "mean"),
        npmi=("npmi", "mean"),
        book_share=("book_share", "mean"),
        sound_topics=("sound", "sum"),
    )
    rows = rows.assign(sound_topics=(rows["sound_topics"] / rows["seeds"]).astype(float).where(rows["seeds"] > 1))
    rows = rows.reset_index().assign(recommended=False)
    for _, family in rows.groupby(FAMILY, dropna=False):
        if len(family) > 1 and family["sound_topics"].max() > 0:
            rows.loc[family["sound_topics"].idxmax(), "recommended"] = True
    return rows
