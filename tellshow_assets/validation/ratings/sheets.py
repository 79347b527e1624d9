"""The sheets that raters get: shuffled, and with nothing that tells which model or rank a topic has."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from tellshow_assets.core.digests import digest
from tellshow_assets.core.spelling import file_name
from tellshow_assets.sheets import Sheet
from tellshow_assets.validation.annotations.codings import annotators_of, notes_of
from tellshow_assets.validation.annotations.newest import is_from_form, times_of
from tellshow_assets.validation.annotations.values import value_key
from tellshow_assets.validation.ratings.tasks import ATTENTION_ENTRIES, Entry

BATCH = 10  # with a doubly rated task and an attention item, the paper's 12
STRUCK = "do_not_belong"
QUESTIONS = {
    "questionnaire": "Which of these words do not belong to the concept? Can the list be read as the concept? "
    "Rate yes or no.",
    "relatedness": "How related are these words to the theme? Rate 3 (very related, as when they contain the theme), "
    "2 (somewhat related) or 1 (not related).",
    "relevance": "How relevant is this topic to the passage's main themes? Rate 3 (very relevant), "
    "2 (somewhat relevant) or 1 (not relevant).",
}
ANSWERS = {"questionnaire": ("no", "yes"), "relatedness": ("1", "2", "3"), "relevance": ("1", "2", "3")}
# What each sheet calls the columns of rating_tasks that come before the words.
HEADINGS = {
    "questionnaire": {"subject": "concept", "context": "definition"},
    "relatedness": {"subject": "theme"},
    "relevance": {"context": "passage"},
}
_GRADES = {"very": "3", "somewhat": "2", "not": "1"}


class Rating(NamedTuple):
    task_id: str
    annotator: str
    value: str | None
    struck: str | None
    file: str
    line: int
    answered_at: str | None = None
    is_open: bool = False  # whether it may be empty: in a form, or beside a note
    note: str | None = None


def lay_out(entries: Iterable[Entry], contexts: Mapping[tuple[str, str], str | None]) -> list[dict]:
    """The rows of rating_tasks. A task that several models share is rated once. Ids are hashes, so order is by lot."""
    tasks = sorted({entry.task_id: entry for entry in entries}.values(), key=lambda entry: entry.task_id)
    sheets: dict[str, list[Entry]] = {}
    for task in tasks:
        concept = f"_{file_name(task.subject)}" if task.rating_study == "questionnaire" else ""
        sheets.setdefault(task.rating_study + concept, []).append(task)
    sheets.get("relevance", []).sort(key=lambda task: digest(task.subject))
    sheets.update(_batches(sheets.pop("relatedness", [])))
    return [
        task._asdict()
        | {"sheet": f"sheets/{name}.csv", "sheet_row": row, "question": QUESTIONS[task.rating_study]}
        | {"context": contexts.get((task.rating_study, task.subject))}
        | {"passage_id": task.subject if task.rating_study == "relevance" else None}
        for name, listed in sorted(sheets.items())
        for row, task in enumerate(listed, start=1)
    ]


def _batches(tasks: Sequence[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    count = math.ceil(len(tasks) / BATCH)
    for batch in range(count):
        shared = tasks[(batch + 1) % count]  # the next batch's first
        own = dict.fromkeys([*tasks[batch::count], shared, ATTENTION_ENTRIES[batch % len(ATTENTION_ENTRIES)]])
        yield f"relatedness_{batch + 1:02}", sorted(own, key=lambda task: digest(batch, task.task_id))


def blank_sheet(tasks: pd.DataFrame) -> pd.DataFrame:
    """One sheet's rows of rating_tasks, as they are handed out."""
    study = tasks["rating_study"].iloc[0]
    headings = {"task_id": "task_id"} | HEADINGS[study] | {"shown": "words", "question": "question"}
    to_fill = [*([STRUCK] if study == "questionnaire" else []), "rating", "annotator"]
    return tasks[list(headings)].rename(columns=headings).assign(**dict.fromkeys(to_fill))


def read_ratings(name: str, sheet: Sheet) -> Iterator[Rating]:
    """A filled sheet needs no columns but task_id and rating."""
    task, rating, struck = (sheet.column(each) for each in ("task_id", "rating", STRUCK))
    is_form = is_from_form(sheet)
    for row, by, time, note in zip(
        sheet.rows, annotators_of(name, sheet), times_of(sheet), notes_of(sheet), strict=True
    ):
        value = row.get(rating)
        yield Rating(
            task_id=(row.get(task) or "").lower(),
            annotator=by,
            value=value,
            struck=row.get(struck),
            file=f"annotations/{name}",
            line=row.line,
            answered_at=time if value or is_form else None,
            is_open=bool(is_form or note),
            note=note,
        )


def grade_of(cell: str) -> str:
    """`3` for `Very related` or `3 - very relevant`. Any other cell stays as it is."""
    worded = re.fullmatch(r"(?:\d\W+)?(very|somewhat|not)(?: rel(?:ated|evant))?\)?", value_key(cell))
    return _GRADES[worded[1]] if worded else cell
