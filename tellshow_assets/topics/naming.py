"""Putting the user's names to topics."""

from collections.abc import Sequence

from tellshow_assets.core.digests import digest
from tellshow_assets.sheets import Problem
from tellshow_assets.topics.ties import DetachedError, Ties
from tellshow_assets.topics.user_labels import UserLabel


def name_topics(labels: Sequence[UserLabel], ties: Ties) -> tuple[dict[tuple[str, int], str], list[Problem]]:
    """The user's label for each model and topic that has one, and the rows that name no topic, or one twice."""
    named: dict[tuple[str, int], UserLabel] = {}
    problems = []
    for row in labels:
        key = digest(row.model_id, row.topic, row.label, row.words)  # stored ties are found by it
        try:
            topic = ties.find(key, row.model_id, row.topic, row.words)
        except DetachedError as error:
            advice = "Name a topic anew in results/forms/topic_labels.html, or change or remove the row."
            problems.append(Problem(row.file, row.line, f"{row.label!r} is detached: {error} {advice}"))
            continue
        first = named.setdefault((topic.model_id, topic.topic), row)
        if first.label != row.label:
            reason = (
                f"This topic is labelled {first.label!r} already, in {first.file}, line {first.line}. Remove one row."
            )
            problems.append(Problem(row.file, row.line, reason))
    return {topic: row.label for topic, row in named.items()}, problems
