"""The case study of Lucy et al., section 6, for any concept. Scores are by item, with a column for each topic."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from tellshow_assets.validation.concepts.keywords import sampling_weights
from tellshow_assets.validation.settings import Concept

MOST_TOPICS = 3  # that are followed together
TOP_TOPICS = 3
THRESHOLDS = 200
LISTED = 20


def top_topics(scores: pd.DataFrame, values: pd.Series) -> list[dict]:
    """Table 4: the topics with the highest mean in the items of each value."""
    return [
        {"code_value": value, "items": len(rows), "topic": topic, "mean_score": mean, "rank": rank}
        for value, rows in scores.groupby(values)
        for rank, (topic, mean) in enumerate(rows.mean().nlargest(TOP_TOPICS).items(), start=1)
    ]


def threshold_curve(score: pd.Series, present: pd.Series, weights: pd.Series) -> pd.DataFrame:
    """Figure 2: precision and recall of taking every item from a threshold up."""
    items = pd.DataFrame({"flagged": 1, "all": weights, "found": weights * present})
    above = items.groupby(score).sum()[::-1].cumsum().rename_axis("threshold")
    curve = above.assign(precision=above["found"] / above["all"], recall=above["found"] / above["found"].iloc[-1])
    kept = np.unique(np.linspace(0, len(curve) - 1, THRESHOLDS).round().astype(int))
    return curve.iloc[kept].reset_index().drop(columns=["all", "found"])


def passages_to_read(score: pd.Series, present: pd.Series, annotated: Collection[str]) -> list[dict]:
    """Section 6.2.2: the worst errors among passages that are `present` or not, and the best unannotated ones.

    An error is one at the threshold that flags as many annotated passages as have the concept.
    """
    known = score[present.index]
    flagged = (known.rank(method="max", ascending=False) <= present.sum()) & (known > 0)
    lists = {
        "false positive": known[flagged & ~present].nlargest(LISTED),
        "false negative": known[~flagged & present].nsmallest(LISTED),
        "read next": score[~score.index.isin(annotated) & (score > 0)].nlargest(LISTED),
    }
    return [
        {"listed_as": name, "rank": rank, "passage_id": passage_id, "score": value}
        for name, found in lists.items()
        for rank, (passage_id, value) in enumerate(found.items(), start=1)
    ]


def curves(scores: pd.DataFrame, present: pd.Series, drawn: pd.DataFrame) -> Iterator[dict]:
    """For each topic alone, and for all together."""
    weights, weighted = sampling_weights(present.index, drawn), bool(present.index.isin(drawn["passage_id"]).any())
    choices = {joined(topics): topics for topics in [*([topic] for topic in scores), list(scores)]}
    for name, topics in choices.items() if present.any() else ():
        curve = threshold_curve(scores[topics].max(axis=1), present, weights)
        yield from curve.assign(topics=name, weighted=weighted).to_dict("records")


def joined(topics: list[int]) -> str:
    return "+".join(map(str, topics))


def best_topics(tests: pd.DataFrame, concept: Concept, model_id: str) -> list[int]:
    """Those that pass or, if none does, the best."""
    own = tests[(tests["concept"] == concept.name) & (tests["model_id"] == model_id)]
    ranked = own.sort_values(["corrected_p", "permutation_p", "auc"], ascending=[True, True, False])
    return ranked["topic"].astype(int).tolist()[: min(max(own["supported"].sum(), 1), MOST_TOPICS)]
