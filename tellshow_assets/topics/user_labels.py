"""The user's own names for topics, from topic_labels.csv. A name follows its topic, and never moves to another."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tellshow_assets import sheets
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.digests import digest
from tellshow_assets.topics.label_rows import merged_rows
from tellshow_assets.topics.lineage import Outline, model_parts


@dataclass(frozen=True)
class UserLabel:
    file: str
    line: int
    label: str
    topic: int
    model_id: str | None  # None: the leading model
    words: tuple[str, ...]  # the topic's words when it was named, if the row has them


def label_files(study: Path) -> list[Path]:
    """A browser numbers its downloads, so `topic_labels (2).csv` comes before `topic_labels (1).csv`."""
    named = (path for path in study.glob("*") if sheets.sheet.name_key(path.stem).startswith("topiclabels"))
    tables = sorted(path for path in named if path.suffix.lower() in sheets.SUFFIXES and path.name[0] not in ".~")
    return sorted(tables, key=lambda path: -sum(map(int, re.findall(r"\((\d+)\)$", path.stem))))


def read_labels(paths: Sequence[Path]) -> list[UserLabel]:
    """The names that stand when the files are merged, the newest first."""
    return [
        UserLabel(row.file, row.line, row.label, **row.subject._asdict()) for row in merged_rows(paths) if row.label
    ]


def name_topics(
    labels: Sequence[UserLabel], models: Mapping[str, Outline], seen: Mapping[str, Outline], cache: Cache
) -> tuple[dict[tuple[str, int], str], list[sheets.Problem]]:
    """The user's label for each model and topic that has one, and the rows that name no topic, or one twice.

    `models` has the leading one first. A new row means a topic of `seen`, the model as the user last saw it, and
    stays tied to that topic from then on.
    """
    named: dict[tuple[str, int], UserLabel] = {}
    problems = []
    for row in labels:
        if not (model_id := _meant(row, list(models))):
            reason = f"The study has no model {row.model_id or 'yet'}, so {row.label!r} labels nothing."
        elif not (topic := _topic(row, seen.get(model_id, models[model_id]), models[model_id], cache)):
            reason = f"The topic that was labelled {row.label!r} is no longer in the model. Remove or change the row."
        elif (first := named.setdefault((model_id, topic), row)).label != row.label:
            reason = f"This topic is labelled {first.label!r} already, in line {first.line}. Remove one of the rows."
        else:
            continue
        problems.append(sheets.Problem(row.file, row.line, reason))
    return {topic: row.label for topic, row in named.items()}, problems


def _meant(row: UserLabel, models: list[str]) -> str | None:
    """A label for a k that is gone, as when the corpus has grown, goes to the first model of its method and lens."""
    if row.model_id in models:
        return row.model_id
    alike = (each for each in models if not row.model_id or model_parts(each)[0] == model_parts(row.model_id)[0])
    return next(alike, None)


def _topic(row: UserLabel, seen: Outline, model: Outline, cache: Cache) -> int | None:
    key = digest(row.model_id, row.topic, row.label, row.words)
    lineage = cache.get("topic label", key) or _lineage(row, seen)
    cache.put("topic label", key, lineage)
    numbers = {own: number for number, (own, _) in enumerate(model, start=1)}
    if lineage not in numbers and row.words:  # the same words may be back, or in another seed's place
        lineage = _lineage(row, model)
    return numbers.get(lineage or "")


def _lineage(row: UserLabel, model: Outline) -> str | None:
    if not row.words:
        return model[row.topic - 1][0] if 1 <= row.topic <= len(model) else None
    shared = [len(set(row.words).intersection(words)) for _, words in model]
    return model[shared.index(max(shared))][0] if 2 * max(shared) > min(len(row.words), 10) else None
