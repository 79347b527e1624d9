"""Pairwise precision and recall, as in appendix C.1 of Lucy et al., with intervals from resampling books.

`labels` is a frame of passage_id, book_id, source, tag and theme, as in `passage_themes` joined to `passages`.
`topics` is a frame of passage_id, topic and rank, as in `passage_topics` for one model.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tellshow_assets.validation.scores.pairs import Layout, Sharing, all_pairs, count_pairs

ROUNDS = 1000
MIN_BOOKS = 5  # with fewer, resampling them says little
RECALL_TOPICS = 3
MOST_PASSAGES = 25_000  # pairs grow with the square of this, and the interval hardly narrows beyond it
MEASURES = ("precision", "precision_chance", "precision_lift", "recall", "recall_chance", "recall_lift")
PAIR_METRICS = tuple(f"{measure}{pairs}" for pairs in ("", "_across_books") for measure in MEASURES)
COLUMNS = ["value", "low", "high", "passages"]


def pair_scores(labels: pd.DataFrame, topics: pd.DataFrame, *, rounds: int = ROUNDS) -> pd.DataFrame:
    """Value, low, high and passages by metric, for the passages that have both a theme and a topic.

    A metric that has no pair to count is left out.
    """
    labels = _shared(labels, [topics])
    return _summary(_resampled(labels, topics, rounds), labels)


def paired_difference(
    labels: pd.DataFrame, ours: Sequence[pd.DataFrame], theirs: Sequence[pd.DataFrame], *, rounds: int = ROUNDS
) -> pd.DataFrame:
    """Like `pair_scores`, for the mean of our models (one a seed) minus the mean of theirs.

    All are scored on the passages that all have, and on the same draws of books.
    """
    labels = _shared(labels, [*ours, *theirs])
    a, b = (np.mean([_resampled(labels, topics, rounds) for topics in side], axis=0) for side in (ours, theirs))
    return _summary(a - b, labels)


def _shared(labels: pd.DataFrame, models: Sequence[pd.DataFrame]) -> pd.DataFrame:
    labels = labels.dropna(subset="theme")
    for topics in models:
        labels = labels[labels["passage_id"].isin(topics["passage_id"].unique())]
    drawn = labels["passage_id"].drop_duplicates().sort_values().head(MOST_PASSAGES)  # ids are hashes
    return labels[labels["passage_id"].isin(drawn)].sort_values(["book_id", "passage_id"])


def _resampled(labels: pd.DataFrame, topics: pd.DataFrame, rounds: int) -> np.ndarray:
    """Metrics by rounds. The first round has the books as they are."""
    if labels.empty:
        return np.full((len(PAIR_METRICS), 1), np.nan)
    counts = _counts(labels, topics)
    books = counts.shape[1]
    draws = np.random.default_rng(0).multinomial(books, np.full(books, 1 / books), rounds * (books >= MIN_BOOKS))
    draws = np.vstack([np.ones(books), draws])
    # A book that is drawn twice has its own pairs twice, but makes none with its copy.
    within = np.diagonal(counts, axis1=1, axis2=2) @ draws.T
    across = np.array([((draws @ np.triu(each, 1)) * draws).sum(axis=1) for each in counts])
    across[:, 1:] *= books / max(books - 1, 1)  # which makes up for those pairs, on average
    return np.array([*_measures(within + across), *_measures(across)])


def _counts(labels: pd.DataFrame, topics: pd.DataFrame) -> np.ndarray:
    passages = labels.drop_duplicates("passage_id")
    ids, layout = pd.Index(passages["passage_id"]), Layout(pd.factorize(passages["book_id"])[0])
    topics = topics[(topics["rank"] <= RECALL_TOPICS) & topics["passage_id"].isin(ids)]

    def sharing(rows: pd.DataFrame, *item: str) -> Sharing:
        return Sharing(layout, ids.get_indexer(rows["passage_id"]), rows.groupby(list(item)).ngroup().to_numpy())

    precision = count_pairs(layout, sharing(topics[topics["rank"] == 1], "topic"), sharing(labels, "theme"))
    recall = count_pairs(layout, sharing(topics, "topic"), sharing(labels, "source", "tag"))
    return np.array([*precision, *recall, all_pairs(layout)])


def _measures(totals: np.ndarray) -> list[np.ndarray]:
    same_topic, same_theme, topic_and_theme, near, same_tag, near_and_tag, pairs = totals
    with np.errstate(invalid="ignore"):
        precision, precision_chance = topic_and_theme / same_topic, same_theme / pairs
        recall, recall_chance = near_and_tag / same_tag, near / pairs
    return [precision, precision_chance, precision - precision_chance, recall, recall_chance, recall - recall_chance]


def _summary(resampled: np.ndarray, labels: pd.DataFrame) -> pd.DataFrame:
    rounds = pd.DataFrame(resampled[:, 1:].T, columns=PAIR_METRICS)
    columns = [resampled[:, 0], rounds.quantile(0.025), rounds.quantile(0.975), labels["passage_id"].nunique()]
    scores = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), index=pd.Index(PAIR_METRICS, name="metric"))
    return scores.dropna(subset="value")
