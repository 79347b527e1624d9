"""The form for naming topics. Its file carries every name so far, so it may replace the earlier files or join them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from tellshow_assets.forms.page import Form, Page, Row, Task
from tellshow_assets.sheets.times import ANSWERED_AT
from tellshow_assets.topics.label_rows import REMOVES, LabelRow, Subject
from tellshow_assets.topics.texts import split_words


def labels_form(topics: pd.DataFrame, given: Sequence[LabelRow], models: Collection[str]) -> Form:
    """`topics` has the leading model's model_id, topic, words and label, which is the user's where one applies."""
    shown = list(topics.itertuples())
    names: dict[Subject, list[LabelRow]] = defaultdict(list)
    for row in given:
        if row.label:
            names[row.subject].append(row)
    applied: dict[int, list[LabelRow]] = defaultdict(list)
    others = []
    for subject, rows in names.items():
        if _is_for(shown[0].model_id, subject.model_id, models) and (topic := _named_topic(rows, shown)):
            applied[topic.topic] += rows
        else:
            others.append(_task(_cells(subject), _place(subject), rows))
    own = [_own_task(topic, applied[topic.topic]) for topic in shown]
    pages = [Page(own, f"The topics of {shown[0].model_id}")]
    pages += [Page(others, "Your other names", "These are for other models, or fit no topic now.")] if others else []
    instructions = ["Give a topic your own name, or leave its field empty to have it named by its words."]
    return Form(
        "topic_labels",
        "Name the topics",
        instructions,
        pages,
        "label",
        removes_column=REMOVES,
        for_annotator=False,
        rows=[_saved(row) for row in given],
    )


def _is_for(leading: str, named: str | None, models: Collection[str]) -> bool:
    """A name for a k or seed that is gone passes to the leading model, if that has the same method and lens."""
    if named is None or named in models:
        return named in (None, leading)
    return named.rpartition("_k")[0] == leading.rpartition("_k")[0]


def _named_topic(rows: Sequence[LabelRow], topics: Sequence[Any]) -> Any:
    """The topic that bears one of these names. Of several, the one with the rows' words, or else their number."""
    subject, labels = rows[0].subject, {row.label for row in rows}

    def likeness(topic: Any) -> tuple[int, bool]:
        return len(set(subject.words).intersection(split_words(topic.words))), topic.topic == subject.topic

    same = [topic for topic in topics if _cells(subject) == _topic_cells(topic)]
    return max(same or [topic for topic in topics if topic.label in labels], key=likeness, default=None)


def _own_task(topic: Any, rows: Sequence[LabelRow]) -> Task:
    in_order = sorted(rows, key=lambda row: row.label != topic.label)
    return _task(_topic_cells(topic), f"Topic {topic.topic}", in_order)


def _task(cells: Row, prompt: str, rows: Sequence[LabelRow]) -> Task:
    answer = rows[0].label if rows else ""
    return Task(cells, prompt, cells["words"], replaces=tuple(map(_saved, rows)), answer=answer)


def _place(subject: Subject) -> str:
    return f"Topic {subject.topic} of {subject.model_id or 'the leading model'}"


def _topic_cells(topic: Any) -> Row:
    return {"model_id": topic.model_id, "topic": str(topic.topic), "words": topic.words}


def _cells(subject: Subject) -> Row:
    return {"model_id": subject.model_id or "", "topic": str(subject.topic), "words": ", ".join(subject.words)}


def _saved(row: LabelRow) -> Row:
    return _cells(row.subject) | {"label": row.label, REMOVES: row.removes, ANSWERED_AT: row.time}
