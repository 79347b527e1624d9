"""Drawing each study's tasks, as rows of the key. A task's id comes only from what the rater sees."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tellshow_assets.core.digests import digest
from tellshow_assets.topics.result import Fit
from tellshow_assets.validation.scores.labelled import OVERALL, prominent_topics

QUESTIONNAIRE_WORDS = 20
RATED_WORDS = 5
TOP_TOPICS = 3
INTRUDER = "intruder"


class Entry(NamedTuple):
    rating_study: str
    task_id: str
    subject: str
    shown: str
    role: str
    model_id: str | None = None
    fit: str | None = None
    topic: int | None = None


def task_id(study: str, subject: str, shown: str) -> str:
    return f"t{digest(study, subject, shown)[:12]}"  # the letter keeps spreadsheets from reading it as a number


def with_known_ids(entries: Iterable[Entry], key: pd.DataFrame) -> list[Entry]:
    """A task keeps the id under which it was first handed out, though its concept is spelt otherwise now."""
    known = {(row.rating_study, row.subject, row.shown): str(row.task_id) for row in key.itertuples()}
    return [
        each._replace(task_id=known.get((each.rating_study, each.subject, each.shown), each.task_id))
        for each in entries
    ]


class RatedModel:
    """`ranks` says that its method assigns named topics in order, and gives no probabilities."""

    def __init__(self, model_id: str, fingerprint: str, fit: Fit, *, ranks: bool) -> None:
        self.model_id, self._fingerprint, self.fit, self._ranks = model_id, fingerprint, fit, ranks

    def questionnaire(self, concept: str, topics: Iterable[int]) -> list[Entry]:
        return [self._entry("questionnaire", concept, "candidate", topic) for topic in topics]

    def relatedness(self, labels: pd.DataFrame) -> list[Entry]:
        """Each set of passages with one theme from one source, against its most prominent topic."""
        sets = pd.DataFrame(prominent_topics(self.fit, labels), columns=["source", "theme", "topic"])
        return [
            self._entry("relatedness", theme, source, topic)
            for source, theme, topic in sets.to_numpy()
            if source != OVERALL
        ]

    def relevance(self, passage_ids: Sequence[str]) -> Iterator[Entry]:
        """Each passage's top three topics, and an intruder. A passage that allows no intruder is passed over."""
        weights = self.fit.weights
        # An intruder must lead in another passage, or a junk topic would give itself away.
        leads = np.bincount(weights.argmax(axis=1)[weights.any(axis=1)], minlength=weights.shape[1]) > 0
        rows = weights[pd.Index(self.fit.passage_ids).get_indexer(passage_ids)]
        for passage_id, row in zip(passage_ids, rows, strict=True):
            order = np.argsort(-row, kind="stable")
            top = [int(topic) + 1 for topic in order[:TOP_TOPICS] if row[topic] > 0]
            unlikely = row == 0 if self._ranks else row <= row[order[-(len(order) // 2)]]
            pool = [int(topic) + 1 for topic in np.flatnonzero(unlikely & leads) if topic + 1 not in top]
            if top and pool:
                roles = {f"topic {rank}": topic for rank, topic in enumerate(top, start=1)}
                roles[INTRUDER] = pool[int(digest(passage_id, self._fingerprint), 16) % len(pool)]
                yield from (self._entry("relevance", passage_id, role, topic) for role, topic in roles.items())

    def _entry(self, study: str, subject: str, role: str, topic: int) -> Entry:
        is_long = study == "questionnaire"
        words = self.fit.top_words(int(topic) - 1, QUESTIONNAIRE_WORDS if is_long else RATED_WORDS)
        shown = ", ".join(words) or "(empty)"
        if self._ranks and not is_long and self.fit.labels is not None:
            shown = str(self.fit.labels[topic - 1])
        where = (self.model_id, self._fingerprint, int(topic))
        return Entry(study, task_id(study, subject, shown), subject, shown, role, *where)


_ATTENTION_ITEMS = (
    ("music", "violin, melody, orchestra, song, music", 3),
    ("weather", "wallet, receipt, stapler, invoice, desk", 1),
    ("cooking", "oven, recipe, cook, saucepan, kitchen", 3),
    ("birds", "piston, gearbox, diesel, axle, clutch", 1),
    ("weather", "rain, wind, weather, cloud, snow", 3),
    ("music", "cabbage, onion, turnip, leek, potato", 1),
    ("birds", "sparrow, feather, nest, bird, wing", 3),
    ("cooking", "comet, orbit, galaxy, telescope, planet", 1),
)
ATTENTION_ENTRIES = [
    Entry("relatedness", task_id("relatedness", theme, shown), theme, shown, f"attention {answer}")
    for theme, shown, answer in _ATTENTION_ITEMS
]
