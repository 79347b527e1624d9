"""Drawing the passages to model."""

import math

import pandas as pd

SHORT_PASSAGE = 30  # words; a chapter's last scrap gives a model little to retell


def draw_sample(passages: pd.DataFrame, size: int) -> pd.DataFrame:
    """Take a passage from each book in turn until there are enough.

    An id is a hash of the text, so a book's passages come in a random order that no other book affects.
    Adding a book therefore only shortens each other book's share, and removing one only lengthens it.
    """
    queue = passages.assign(short=passages["words"] < SHORT_PASSAGE).sort_values(["short", "passage_id"])
    queue["turn"] = queue.groupby("book_id").cumcount()
    return queue.sort_values(["short", "turn", "passage_id"]).head(size).sort_values("passage_id")


def study_sample(passages: pd.DataFrame, wanted: int | str) -> pd.DataFrame:
    """As [corpus] `sample` asks, and all that are labelled. Each passage says whether it is `labelled` and `fitted`."""
    chunks, labelled = passages[passages["kind"] == "chunk"], passages[passages["labelled"]]
    size = wanted if isinstance(wanted, int) else len(chunks) if wanted == "all" else labelled["fitted"].sum()
    fitted, placed = chunks[chunks["fitted"]], chunks[~chunks["fitted"]]
    # Books that are only placed get as many passages each as the others, and take none from them.
    more = math.ceil(size / max(fitted["book_id"].nunique(), 1) * placed["book_id"].nunique())
    return pd.concat([draw_sample(fitted, size), draw_sample(placed, more), labelled])
