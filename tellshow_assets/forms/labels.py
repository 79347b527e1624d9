"""The form for naming topics. Its file replaces topic_labels.csv, so it carries every name that is there."""

from collections.abc import Collection, Sequence

import pandas as pd

from tellshow_assets.forms.page import Form, Page, Task
from tellshow_assets.topics.user_labels import UserLabel


def labels_form(topics: pd.DataFrame, given: Sequence[UserLabel], models: Collection[str]) -> Form:
    """`topics` has the leading model's model_id, topic, words and label, which is the user's where one applies."""
    leading, shown = topics["model_id"].iloc[0], set(topics["label"])
    carried = [row for row in given if row.label not in shown or not _is_for(leading, row.model_id, models)]
    applied = {row.label for row in given if row not in carried}
    own = [
        _task(model_id, topic, words, f"Topic {topic}", label if label in applied else "")
        for model_id, topic, words, label in topics[["model_id", "topic", "words", "label"]].to_numpy()
    ]
    others = [_task(row.model_id, row.topic, ", ".join(row.words), _place(row), row.label) for row in carried]
    pages = [Page(own, f"The topics of {leading}")]
    pages += [Page(others, "Your other names", "These are for other models, or fit no topic now.")] if others else []
    instructions = ["Give a topic your own name, or leave its field empty to have it named by its words."]
    return Form("topic_labels", "Name the topics", instructions, pages, "label", for_annotator=False)


def _is_for(leading: str, named: str | None, models: Collection[str]) -> bool:
    """A name for a k or seed that is gone passes to the leading model, if that has the same method and lens."""
    if named is None or named in models:
        return named in (None, leading)
    return named.rpartition("_k")[0] == leading.rpartition("_k")[0]


def _place(row: UserLabel) -> str:
    return f"Topic {row.topic} of {row.model_id or 'the leading model'}"


def _task(model_id: str | None, topic: int, words: str, prompt: str, label: str) -> Task:
    return Task({"model_id": model_id or "", "topic": str(topic), "words": words}, prompt, words, answer=label)
