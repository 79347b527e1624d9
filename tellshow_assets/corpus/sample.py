"""Drawing the passages to model."""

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
