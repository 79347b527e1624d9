"""Schröter and Du's unit of modelling: runs of passages of about a given length."""

import pandas as pd


def chunks_around(passages: pd.DataFrame, sampled: pd.Series, words: int) -> pd.DataFrame:
    """Divide each book into equal runs, and give the passages of those that hold a sampled one, with `chunk`."""
    runs = (passages.groupby("book_id")["words"].transform("sum") / words).round().clip(lower=1)
    chunk = passages["book_id"] + " " + (passages["place"] * runs).astype(int).astype(str)
    wanted = chunk[passages["passage_id"].isin(sampled)]
    return passages.assign(chunk=chunk)[chunk.isin(wanted)]
