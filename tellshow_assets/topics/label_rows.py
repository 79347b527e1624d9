"""The rows of the user's topic_labels files, and which of them stand once all files are merged."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tellshow_assets import sheets
from tellshow_assets.core.errors import StudyError
from tellshow_assets.sheets.times import ANSWERED_AT, moment
from tellshow_assets.sheets.write import as_typed
from tellshow_assets.topics.texts import split_words

REMOVES = "removes"
_LABEL = ("my label", "new label", "label", "name")
_TOPIC = ("topic", "number")


class Subject(NamedTuple):
    """A topic as a row gives it."""

    model_id: str | None
    topic: int
    words: tuple[str, ...]


class LabelRow(NamedTuple):
    file: str
    line: int
    subject: Subject
    label: str  # empty if the form has emptied it
    removes: str  # an earlier name that the form has changed or emptied, which may be in a file without times
    time: str  # empty if the row has none


def merged_rows(paths: Sequence[Path]) -> list[LabelRow]:
    """Those that no later row overrules, the newest first. Names that differ stay if nothing tells which is newer."""
    rows = sorted((row for path in paths for row in _rows(path)), key=lambda row: row.time, reverse=True)
    latest: dict[tuple[Subject, str], str] = {}
    for row in rows:
        latest.setdefault((row.subject, row.removes), row.time)
    standing: dict[tuple[Subject, str, str], LabelRow] = {}
    for row in rows:
        is_outdated = row.time and row.time < latest[row.subject, row.removes]
        is_removed = row.label and row.time < latest.get((row.subject, row.label), "")
        if not (is_outdated or is_removed):
            standing.setdefault((row.subject, row.label, row.removes), row)
    return list(standing.values())


def _rows(path: Path) -> Iterator[LabelRow]:
    sheet = sheets.read_sheet(path, expect=_LABEL + _TOPIC)
    label, topic = sheet.column(*_LABEL), sheet.column(*_TOPIC)
    if not (label and topic):
        raise StudyError(f"{path} needs the columns `topic` and `label`. It has {', '.join(sheet.columns)}.")
    model, words, removes = sheet.column("model id", "model"), sheet.column("words"), sheet.column(REMOVES)
    for row in sheet.rows:
        number, name = (row.get(topic) or "").removesuffix(".0"), _name(row.get(label))
        time = moment(row.get(sheet.column(ANSWERED_AT))) or ""
        if name and not number.isdecimal():
            raise StudyError(f"{path}, line {row.line}: {number!r} is not a topic's number.")
        if name or (time and number.isdecimal()):
            subject = Subject(row.get(model), int(number), tuple(split_words((row.get(words) or "").lower())))
            yield LabelRow(path.name, row.line, subject, name, _name(row.get(removes)), time)


def _name(cell: str | None) -> str:
    return " ".join(as_typed(cell or "").split())
