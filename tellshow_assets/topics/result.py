"""The one shape in which every method gives its topics, and the tables that are made of it."""

import io
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

TOP_WORDS = 30
TOP_TOPICS = 10
TOP_INFERRED = 3  # there are many such passages


@dataclass(frozen=True)
class Fit:
    words: np.ndarray
    word_weights: np.ndarray  # topics by words; zero for a word that a topic never has
    passage_ids: np.ndarray
    weights: np.ndarray  # passages by topics: probabilities, or for a method that ranks, 1 / rank
    labels: np.ndarray | None = None  # where the method names a topic itself; otherwise empty
    placed: np.ndarray | None = None  # like `weights`, but from each passage's text alone, retold or not
    inferred: np.ndarray | None = None  # which passages were not retold, so that their weights are those placed
    lineage: np.ndarray | None = None  # for each topic, an id that it keeps through refits
    centres: np.ndarray | None = None  # a row for each topic, which the method needs to place further passages
    origin: np.ndarray | None = None  # whatever else it needs for that

    def top_words(self, topic: int, count: int) -> list[str]:
        weights = self.word_weights[topic]
        return [str(self.words[index]) for index in np.argsort(-weights, kind="stable")[:count] if weights[index]]

    @property
    def scores(self) -> np.ndarray:
        """The weights that book shares, trends and concept tests use. They don't depend on what was retold."""
        return self.weights if self.placed is None else self.placed

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **{name: array for name, array in vars(self).items() if array is not None})
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**np.load(io.BytesIO(data), allow_pickle=False))

    def reordered(self, order: np.ndarray) -> Self:
        return replace(
            self,
            word_weights=self.word_weights[order],
            weights=self.weights[:, order],
            labels=None if self.labels is None else self.labels[order],
            placed=None if self.placed is None else self.placed[:, order],
            centres=None if self.centres is None else self.centres[order],
        )

    def with_passages(self, weights: pd.DataFrame) -> Self:
        """With further passages, whose weights come by passage id."""
        ids = np.concatenate([self.passage_ids, weights.index.to_numpy(str)])
        return replace(self, passage_ids=ids, weights=np.vstack([self.weights, weights.to_numpy(self.weights.dtype)]))

    def without_passages(self) -> Self:
        return replace(self, passage_ids=self.passage_ids[:0], weights=self.weights[:0], placed=None, inferred=None)

    def largest_first(self, lengths: pd.Series) -> Self:
        return self.reordered(np.argsort(-(lengths[self.passage_ids].to_numpy() @ self.scores), kind="stable"))


def checked(fit: Fit) -> Fit:
    """A fit as arrays, from a method that may be anyone's. Raises ValueError if its parts don't fit together."""
    fit = replace(fit, words=np.asarray(fit.words, str), passage_ids=np.asarray(fit.passage_ids, str))
    fit = replace(fit, word_weights=np.asarray(fit.word_weights), weights=np.asarray(fit.weights))
    k = len(fit.word_weights)
    for name, rows, columns in [("word_weights", k, len(fit.words)), ("weights", len(fit.passage_ids), k)]:
        array = getattr(fit, name)
        if array.shape != (rows, columns):
            raise ValueError(f"its `{name}` should have {rows} rows and {columns} columns, and is {array.shape}")
        if not ((array >= 0) & (array <= 1)).all():
            raise ValueError(f"its `{name}` should lie between 0 and 1: divide each row by its sum")
    return fit


def topic_words(fit: Fit) -> pd.DataFrame:
    topic, word, weight, rank = _strongest(fit.word_weights, TOP_WORDS)
    return pd.DataFrame({"topic": topic + 1, "word": fit.words[word], "weight": weight, "rank": rank})


def passage_topics(fit: Fit) -> pd.DataFrame:
    inferred = np.zeros(len(fit.weights), bool) if fit.inferred is None else fit.inferred
    passage, topic, weight, rank = _strongest(fit.weights, np.where(inferred, TOP_INFERRED, TOP_TOPICS)[:, None])
    ids = fit.passage_ids.astype(object)[passage]
    return pd.DataFrame(
        {"passage_id": ids, "topic": topic + 1, "weight": weight, "rank": rank, "inferred": inferred[passage]}
    )


def topics(fit: Fit, passages: pd.DataFrame) -> pd.DataFrame:
    """`passages` has each passage's book_id, kind and words, by passage id."""
    sizes = passages["words"][fit.passage_ids].to_numpy() @ fit.scores
    words = [", ".join(fit.top_words(topic, 10)) for topic in range(len(sizes))]
    return pd.DataFrame({"topic": range(1, len(sizes) + 1), "words": words, "share": sizes / sizes.sum()})


def book_topics(fit: Fit, passages: pd.DataFrame) -> pd.DataFrame:
    from scipy.sparse import csr_array

    modelled = passages.loc[fit.passage_ids]
    numbers, books = pd.factorize(modelled["book_id"], sort=True)
    lengths = modelled["words"].where(modelled["kind"] == "chunk", 0).to_numpy(float)
    by_book = csr_array((lengths, (numbers, np.arange(len(numbers)))), (len(books), len(numbers)))
    totals = pd.DataFrame(by_book @ fit.scores, books, range(1, fit.weights.shape[1] + 1))
    totals = totals[totals.sum(axis=1) > 0]
    shares = totals.div(totals.sum(axis=1), axis=0).rename_axis(index="book_id", columns="topic")
    return shares.stack().rename("weight").reset_index()


def _strongest(matrix: np.ndarray, count: int | np.ndarray) -> tuple[np.ndarray, ...]:
    """Row, column, value and rank of the largest values in each row, without zeros. Each row may have its count."""
    blocks = np.array_split(matrix, matrix.size // 2**22 + 1)  # sorting takes several times a block's memory
    columns = np.vstack(
        [np.argsort(-block, axis=1, kind="stable")[:, : np.max(count, initial=0)].copy() for block in blocks]
    )
    values = np.take_along_axis(matrix, columns, axis=1)
    rows, ranks = np.nonzero((values != 0) & (np.arange(columns.shape[1]) < count))
    return rows, columns[rows, ranks], values[rows, ranks].astype(float), ranks + 1


def book_shares(fit: Fit, passages: pd.DataFrame) -> pd.DataFrame:
    return book_topics(fit, passages).pivot(index="book_id", columns="topic", values="weight")


@dataclass(frozen=True)
class Model:
    """A fitted model. Topic n of the tables is index n - 1 of its fit."""

    model_id: str
    described: dict[str, Any]  # its row of topic_models, and where its words are from
    fit: Fit
