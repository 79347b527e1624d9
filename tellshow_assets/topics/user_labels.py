"""The user's own names for topics, from topic_labels.csv. A name follows its topic, and never moves to another."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tellshow_assets import sheets
from tellshow_assets.core.errors import StudyError
from tellshow_assets.sheets.write import as_typed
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
