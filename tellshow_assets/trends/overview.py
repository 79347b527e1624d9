"""All of a model's topics at once: by group of books, by place in the narrative, and together.

`passages` has each passage's book_id, kind, words and place, by passage id.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from tellshow_assets.topics.result import Fit, book_shares
from tellshow_assets.trends import estimates
from tellshow_assets.trends.books import Books

MAX_VALUES = 200  # a column with more is an id or a title rather than a grouping
PARTS = 10
MIN_BOOKS = 5  # to correlate
Means = dict[str, Any]  # of a group of books: what it is, and arrays with an entry for each topic


def group_shares(shares: pd.DataFrame, books: Books) -> Iterator[Means]:
    values, authors = shares.to_numpy(), books.authors(shares.index)
    for field, cells in books.fields.loc[shares.index].drop(columns=["title", "year"]).items():
        if cells.nunique() <= MAX_VALUES:
            for value, rows in sorted(cells.groupby(cells).indices.items()):
                yield {"field": field, "value": str(value)} | _means(values[rows], authors[rows])


def place_shares(fit: Fit, passages: pd.DataFrame, books: Books) -> Iterator[Means]:
    tenth = np.minimum((passages["place"] * PARTS).astype(int), PARTS - 1) + 1
    shares = book_shares(fit, passages.assign(book_id=tenth.astype(str) + " " + passages["book_id"]))
    keys = shares.index.str.split(" ", n=1)
    for part, rows in shares.set_axis(keys.str[1]).groupby(keys.str[0].astype(int)):
        yield {"tenth": part} | _means(rows.to_numpy(), books.authors(rows.index))


def by_topic(groups: Iterable[Means]) -> pd.DataFrame:
    """A row for each group and topic."""
    return pd.concat(pd.DataFrame(group, range(1, len(group["weight"]) + 1)) for group in groups).reset_index(
        names="topic"
    )


def topic_pairs(fit: Fit, passages: pd.DataFrame, shares: pd.DataFrame) -> pd.DataFrame:
    modelled = passages.loc[fit.passage_ids]
    by_book = modelled.groupby(modelled["book_id"].where(modelled["kind"] == "chunk")).indices
    # Summed book by book, so that books weigh equally and what sets one apart from another drops out.
    within = sum(_covariances(fit.scores[rows].astype(float)) for rows in by_book.values())
    across = _covariances(shares.to_numpy()) * (len(shares) >= MIN_BOOKS)
    a, b = np.triu_indices(shares.shape[1], 1)
    return pd.DataFrame(
        {
            "topic": a + 1,
            "other_topic": b + 1,
            "within_books": _correlations(np.asarray(within))[a, b],
            "across_books": _correlations(across)[a, b],
        }
    )


def _covariances(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=0)
    return centred.T @ centred / len(rows)


def _correlations(covariances: np.ndarray) -> np.ndarray:
    variances = np.diagonal(covariances)
    spread = np.sqrt(np.where(variances > 1e-18, variances, np.nan))
    return np.clip(covariances / np.outer(spread, spread), -1, 1)


def _means(shares: np.ndarray, authors: np.ndarray) -> Means:
    found = estimates.mean(shares, authors)
    return {
        "weight": found.value,
        "low": found.low,
        "high": found.high,
        "books": len(shares),
        "authors": len(set(authors)),
    }
