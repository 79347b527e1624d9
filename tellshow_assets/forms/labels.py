"""The form for naming topics. Its file replaces topic_labels.csv, so it carries every name that is there."""

from collections.abc import Collection, Sequence

import pandas as pd

from tellshow_assets.forms.page import Form, Page, Task
from tellshow_assets.topics.user_labels import UserLabel


def labels_form(topics: pd.DataFrame, given: Sequence[UserLabel], other_models: Collection[str]) -> Form:
    """`topics` has the leading model's model_id, topic, words and label, which is the user's where one applies."""
    shown = set(topics["label"])
    applied = {row.label for row in given if row.label in shown and row.model_id not in other_models}
    own = [
        _task(model_id, topic, words, f"Topic {topic}", label if label in applied else "")
        for model_id, topic, words, label in topics[["model_id", "topic", "words", "label"]].to_numpy()
    ]
    others = [
        _task(row.model_id, row.topic, ", ".join(row.words), _place(row), row.label)
        for row in given
        if row.label not in applied or row.model_id in other_models
    ]
    pages = [Page(own, f"The topics of {topics['model_id'].iloc[0]}")]
    pages += [Page(others, "Your other names", "These are for other models, or fit no topic now.")] if others else []
    instructions = ["Give a topic your own name, or leave its field empty to have it named by its words."]
    return Form("topic_labels", "Name the topics", instructions, pages, "label", for_annotator=False)


def _place(row: UserLabel) -> str:
    return f"Topic {row.topic} of {row.model_id or 'the leading model'}"


def _task(model_id: str | None, topic: int, words: str, prompt: str, label: str) -> Task:
    return Task({"model_id": model_id or "", "topic": str(topic), "words": words}, prompt, words, answer=label)
