"""The user's own names for topics, from topic_labels.csv. A name follows its topic, and never moves to another."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tellshow_assets import sheets
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.sheets.write import as_typed
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.texts import split_words

_LABEL = ("my label", "new label", "label", "name")
_TOPIC = ("topic", "number")


@dataclass(frozen=True)
class UserLabel:
    file: str
    line: int
    label: str
    topic: int
    model_id: str | None  # None: the leading model
    words: tuple[str, ...]  # the topic's words when it was named, if the row has them


def label_files(study: Path) -> list[Path]:
    named = (path for path in study.glob("*") if sheets.sheet.name_key(path.stem).startswith("topiclabels"))
    return sorted(path for path in named if path.suffix.lower() in sheets.SUFFIXES and path.name[0] not in ".~")


def read_labels(paths: Sequence[Path]) -> list[UserLabel]:
    labels = []
    for path in paths:
        sheet = sheets.read_sheet(path, expect=_LABEL + _TOPIC)
        label, topic = sheet.column(*_LABEL), sheet.column(*_TOPIC)
        if not (label and topic):
            raise StudyError(f"{path} needs the columns `topic` and `label`. It has {', '.join(sheet.columns)}.")
        for row in sheet.rows:
            number, text = (row.get(topic) or "").removesuffix(".0"), " ".join(as_typed(row.get(label) or "").split())
            if text and not number.isdecimal():
                raise StudyError(f"{path}, line {row.line}: {number!r} is not a topic's number.")
            if text:
                words = tuple(split_words((row.get(sheet.column("words")) or "").lower()))
                model_id = row.get(sheet.column("model id", "model"))
                labels.append(UserLabel(path.name, row.line, text, int(number), model_id, words))
    return labels


def apply_labels(
    labels: Sequence[UserLabel], seen: Fit, fit: Fit, cache: Cache
) -> tuple[list[str], list[sheets.Problem]]:
    """The fit's labels with the user's in place, and the rows whose topic is gone or named twice.

    A new row means a topic of `seen`, the model as the user last saw it, and stays tied to that topic from then on.
    """
    assert fit.labels is not None and fit.lineage is not None
    named: dict[int, UserLabel] = {}
    problems = []
    for row in labels:
        key = digest(row.model_id, row.topic, row.label, row.words)
        lineage = cache.get("topic label", key) or _lineage(row, seen)
        cache.put("topic label", key, lineage)
        if lineage not in fit.lineage and row.words:  # the same words may be back, or in another seed's place
            lineage = _lineage(row, fit)
        if lineage not in fit.lineage:
            reason = f"The topic that was labelled {row.label!r} is no longer in the model. Remove or change the row."
            problems.append(sheets.Problem(row.file, row.line, reason))
        elif (first := named.setdefault(fit.lineage.tolist().index(lineage), row)).label != row.label:
            reason = f"This topic is labelled {first.label!r} already, in line {first.line}. Remove one of the rows."
            problems.append(sheets.Problem(row.file, row.line, reason))
    return [named[topic].label if topic in named else str(label) for topic, label in enumerate(fit.labels)], problems


def _lineage(row: UserLabel, fit: Fit) -> str | None:
    assert fit.lineage is not None
    if not row.words:
        return str(fit.lineage[row.topic - 1]) if 1 <= row.topic <= len(fit.lineage) else None
    shared = [len(set(row.words).intersection(fit.top_words(topic, 10))) for topic in range(len(fit.lineage))]
    return str(fit.lineage[shared.index(max(shared))]) if 2 * max(shared) > min(len(row.words), 10) else None
