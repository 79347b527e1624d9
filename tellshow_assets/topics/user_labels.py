"""The user's own names for topics, from topic_labels.csv. A name follows its topic, and never moves to another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tellshow_assets import sheets
from tellshow_assets.topics.label_rows import merged_rows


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
