"""The scores of whole models and of their topics that need no labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from tellshow_assets.topics.result import Model
from tellshow_assets.validation.scores import sweep, trust, words
from tellshow_assets.validation.scores.labelled import OVERALL
from tellshow_assets.validation.scores.tables import TOPIC_MATCHES


def label_free_scores(model: Model, npmi: pd.Series) -> list[dict[str, object]]:
    strongest = trust.strongest_topics(model.fit)
    values = {"largest_topic": strongest.value_counts().max() / len(strongest)}
    if model.model_id in npmi:
        values |= {"npmi": npmi[model.model_id], "diversity": words.diversity(_top_words(model))}
    shared = {"source": OVERALL, "passages": len(strongest)}
    return [{"metric": metric, "value": value} | shared for metric, value in values.items()]


def _top_words(model: Model) -> list[list[str]]:
    return [model.fit.top_words(topic, words.SCORED_WORDS) for topic in range(model.described["k"])]


def trust_by_k(
    models: Iterable[Model], passages: pd.DataFrame, reference: words.Reference | None
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """For each k, the topics of all its seeds, and their matches."""
    topics: dict[int, list[pd.DataFrame]] = defaultdict(list)
    profiles: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for model in models:
        k, described = model.described["k"], {name: model.described[name] for name in ["model_id", *sweep.FAMILY]}
        npmi = np.array([reference and reference.coherence(top) for top in _top_words(model)], float)
        owned = trust.ownership(trust.strongest_topics(model.fit), passages, k)
        topics[k].append(owned.assign(npmi=npmi, k=k, **described))
        profiles[k][model.model_id] = trust.profile(model.fit)
    for k, seeds in profiles.items():
        matches = [
            trust.match_topics(seeds[a], seeds[b]).assign(model_id=a, other_model_id=b)
            for a, b in permutations(seeds, 2)
        ]
        yield pd.concat(topics[k]).reset_index(), pd.concat(matches or [pd.DataFrame(columns=TOPIC_MATCHES.names)])
