"""A language model as a rater. It sees what people see, one task at a time."""

import re
from typing import Any

import pandas as pd

from tellshow_assets.lm.engine import Answer, Request
from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.lm.quality import without_reasoning
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.validation.ratings.results import MODEL
from tellshow_assets.validation.ratings.sheets import HEADINGS

_PROMPT = Prompt(template="{passage}")
_FORMAT = 'End with a line "Rating: " and your rating.'
_STRIKE = 'Write a line "Do not belong: " and those words, with commas between.'
_RATING = re.compile(r"(?:rating\W*|\A\W*(?=\w+\W*\Z))(\d+(?:\.\d+)?|yes|no|very|somewhat|not)\b", re.IGNORECASE)


def task_requests(tasks: pd.DataFrame, judge: Reteller) -> list[Request]:
    return [judge.request(_PROMPT, _question(task)) for task in tasks.itertuples()]


def judge_tasks(tasks: pd.DataFrame, judge: Reteller) -> tuple[list[tuple], int]:
    """The rows of rating_tasks as filled ratings, and how many of them a server failed to answer."""
    requests = task_requests(tasks, judge)
    answers = judge.answer(requests, "Rating")
    rows = [
        (task.task_id, f"{MODEL} {judge.lm.model}", *_read(answers[request.key]), task.sheet, task.sheet_row + 1)
        for task, request in zip(tasks.itertuples(), requests, strict=True)
    ]
    return rows, sum(answer.finish_reason == "error" for answer in answers.values())


def _question(task: Any) -> str:
    shown = {heading: getattr(task, column) for column, heading in HEADINGS[task.rating_study].items()}
    parts = [f"{name.title()}: {text}" for name, text in (shown | {"words": task.shown}).items() if pd.notna(text)]
    return "\n\n".join([*parts, task.question, *([_STRIKE] if task.rating_study == "questionnaire" else []), _FORMAT])


def _read(answer: Answer) -> tuple[str | None, str | None]:
    """The rating and the struck words. An answer without a rating is kept, so that the checks report it."""
    text = without_reasoning(answer.text)
    ratings, struck = _RATING.findall(text), re.search(r"do not belong\W*:(.*)", text, re.IGNORECASE)
    return ratings[-1].lower() if ratings else text[:80] or None, struck[1].strip() if struck else None
