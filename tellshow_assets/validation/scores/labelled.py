"""What the labels say of one model, overall and by their source."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from tellshow_assets.topics.result import Fit, passage_topics
from tellshow_assets.validation.scores.pairwise import pair_scores

OVERALL = "all"


def ranked_topics(fit: Fit, labels: pd.DataFrame) -> pd.DataFrame:
    """The `topics` that pair_scores takes, for the labelled passages of a fit."""
    kept = pd.Index(fit.passage_ids).isin(labels["passage_id"])
    return passage_topics(replace(fit, passage_ids=fit.passage_ids[kept], weights=fit.weights[kept], inferred=None))


def label_scores(fit: Fit, labels: pd.DataFrame) -> list[dict[str, object]]:
    topics = ranked_topics(fit, labels)
    scores = [pair_scores(rows, topics).reset_index().assign(source=source) for source, rows in _by_source(labels)]
    return [row for frame in scores for row in frame.to_dict("records")]


def prominent_topics(fit: Fit, labels: pd.DataFrame) -> Iterator[dict[str, object]]:
    """For each set of passages with one theme, the topic of the highest mean probability or reciprocal rank."""
    labels = labels.assign(row=pd.Index(fit.passage_ids).get_indexer(labels["passage_id"])).query("row >= 0")
    for source, rows in _by_source(labels):
        for theme, passages in rows.groupby("theme")["row"].unique().items():
            means = fit.weights[passages].mean(axis=0, dtype=float)
            best = {"topic": np.argmax(means) + 1, "weight": means.max()}
            yield {"source": source, "theme": theme, "passages": len(passages)} | best


def _by_source(labels: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield OVERALL, labels
    for source, rows in labels.groupby("source"):
        yield f"{source} (source)" if source == OVERALL else str(source), rows
