"""Growing the pool and assigning from it."""

from collections import Counter

import numpy as np
import pandas as pd

from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.lm.quality import without_reasoning
from tellshow_assets.lm.usable import server_faults
from tellshow_assets.topics.method import Ask, Material, Method, Outcome
from tellshow_assets.topics.methods.topicgpt.parse import label_key, parse
from tellshow_assets.topics.methods.topicgpt.prompts import assign_prompt, suggest_prompt
from tellshow_assets.topics.methods.topicgpt.settings import TopicGpt
from tellshow_assets.topics.methods.topicgpt.tables import TOPICGPT_ANSWERS, TOPICGPT_POOL
from tellshow_assets.topics.result import Fit

# A batch's passages can't see each other's topics, so batches are small while the pool is.
FIRST_BATCH, FULL_BATCH = 8, 64


class Labeller:
    """One model's two steps, over frames of passage_id, language and text. `answers` has every request's fate."""

    def __init__(self, settings: TopicGpt, ask: Ask) -> None:
        self._settings, self._ask = settings, ask
        self._labels = {label_key(label): label for label in settings.topics}
        self.suggested: Counter[str] = Counter()
        self.answers: list[dict[str, object]] = []

    @property
    def pool(self) -> list[str]:
        """In alphabetical order, so that prompts change only when the pool's members do."""
        given = map(label_key, self._settings.topics)
        kept = list(dict.fromkeys([*given, *(key for key, _ in self.suggested.most_common())]))
        return [self._labels[key] for key in sorted(kept[: self._settings.max_topics])]

    def grow_pool(self, passages: pd.DataFrame) -> None:
        sample, done = passages.sort_values("passage_id").head(self._settings.sample), 0  # ids are hashes
        while done < len(sample):
            batch = sample[done : done + min(max(done, FIRST_BATCH), FULL_BATCH)]
            for labels in self._read("suggest", suggest_prompt(self._settings, self.pool), batch, None):
                for label in labels if self._settings.several else labels[:1]:
                    self._labels.setdefault(label_key(label), label)
                    self.suggested[label_key(label)] += 1
            done += len(batch)

    def assign(self, passages: pd.DataFrame, *, small: bool = False) -> Fit | None:
        """The topics that some passage was given, with reciprocal ranks as weights. None if there are none."""
        if not (pool := self.pool):
            return None
        columns = {label_key(label): column for column, label in enumerate(pool)}
        weights = np.zeros((len(passages), len(pool)))
        prompt = assign_prompt(self._settings, pool, small=small)
        for row, labels in enumerate(self._read("assign", prompt, passages, columns)):
            weights[row, [columns[label_key(label)] for label in labels]] = 1 / np.arange(1, len(labels) + 1)
        given, used = weights.any(axis=1), weights.any(axis=0)
        ids = passages["passage_id"].to_numpy(str)
        return _fit(np.array(pool)[used], ids[given], weights[given][:, used]) if given.any() else None

    def pool_rows(self) -> list[dict[str, object]]:
        pool = set(self.pool)
        return [
            {"label": label, "suggested": self.suggested[key], "in_pool": label in pool}
            for key, label in self._labels.items()
        ]

    def _read(self, step: str, prompt: Prompt, passages: pd.DataFrame, known: dict[str, int] | None) -> list[list[str]]:
        """Each passage's labels; with `known`, only those."""
        found = []
        for passage_id, answer in zip(passages["passage_id"], self._ask(prompt, passages, step), strict=True):
            text, finish = (without_reasoning(answer.text), answer.finish_reason) if answer else ("", "language")
            answered = finish in {"stop", "length"}
            parsed = parse(text.removeprefix(prompt.start) if answered else "", cut=finish == "length")
            labels = [label for label in parsed.labels if known is None or label_key(label) in known]
            found.append(labels)
            self.answers.append(
                {
                    "step": step,
                    "passage_id": passage_id,
                    "text": text,
                    "status": "ok" if labels else "no_topic" if answered else finish,
                    "labels": len(labels),
                    "ignored_lines": len(parsed.ignored),
                    "unknown_labels": len(parsed.labels) - len(labels),
                    "note": answer and answer.note,
                }
            )
        return found


def _fit(labels: np.ndarray, passage_ids: np.ndarray, weights: np.ndarray) -> Fit:
    """A topic's one word is its label."""
    return Fit(np.char.lower(labels), np.eye(len(labels)), passage_ids, weights, labels=labels)


def _label(material: Material, k: int, seed: int) -> Outcome:
    assert material.ask
    passages, labeller = material.passages, Labeller(material.settings.topicgpt, material.ask)
    labeller.grow_pool(passages[passages["readable"] & passages["fitted"]])
    fit = labeller.assign(passages, small=material.asks_small_model)
    answers = pd.DataFrame(labeller.answers, columns=TOPICGPT_ANSWERS.names)
    assigned = answers.query("step == 'assign' and status != 'language'")
    rows = {TOPICGPT_POOL: pd.DataFrame(labeller.pool_rows()), TOPICGPT_ANSWERS: answers}
    settled = "error" not in set(assigned["status"])
    return Outcome(fit, _notes(assigned, len(passages)), rows, server_faults(assigned), settled)


def _notes(assigned: pd.DataFrame, passages: int) -> list[str]:
    given = (assigned["status"] == "ok").sum()
    ignored, unknown = assigned[["ignored_lines", "unknown_labels"]].sum()
    if not given:
        return [
            "There are no topics, since the model gave no passage a topic from its pool. The table "
            "`topicgpt_answers` shows why. Try a larger model, or give `examples` under [topicgpt]."
        ]
    if given < passages or ignored or unknown:
        return [
            f"It gave topics to {given:,} of {passages:,} passages. Lines ignored: {ignored:,}. "
            f"Labels that are not in its pool: {unknown:,}. The table `topicgpt_answers` has each answer."
        ]
    return []


def _place(material: Material, fit: Fit) -> pd.DataFrame:
    assert material.ask and fit.labels is not None
    labels = fit.labels.tolist()
    labeller = Labeller(material.settings.topicgpt.model_copy(update={"topics": labels}), material.ask)
    found = labeller.assign(material.passages, small=material.asks_small_model)
    weights = pd.DataFrame(found.weights, found.passage_ids, found.labels) if found else pd.DataFrame()
    return weights.reindex(columns=labels, fill_value=0.0)


TOPICGPT = Method(
    _label,
    "TopicGPT-lite: a language model names a pool of topics, and then assigns them.",
    reads=["passages", "ask"],
    settings=["topicgpt"],
    place=_place,
    tables=(TOPICGPT_POOL, TOPICGPT_ANSWERS),
)
