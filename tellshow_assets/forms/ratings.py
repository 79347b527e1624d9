"""A form for each rating sheet. It is made from the sheet's blinded rows alone, and never sees the key."""

from pathlib import PurePosixPath

import pandas as pd

from tellshow_assets.forms.page import Form, Page, Task
from tellshow_assets.validation.ratings.sheets import ANSWERS, STRUCK

_TITLES = {
    "questionnaire": "Read word lists as a concept",
    "relatedness": "Rate words against themes",
    "relevance": "Rate topics against passages",
}


def rating_form(rows: pd.DataFrame) -> Form:
    """One sheet's rows of rating_tasks, in their order."""
    rows = rows.fillna({"context": ""})
    study, sheet, question = rows.iloc[0][["rating_study", "sheet", "question"]]
    pages = {"questionnaire": _questionnaire, "relatedness": _relatedness, "relevance": _relevance}[study](rows)
    struck = STRUCK if study == "questionnaire" else ""
    return Form(PurePosixPath(sheet).stem, _TITLES[study], [question], pages, "rating", struck)


def _questionnaire(rows: pd.DataFrame) -> list[Page]:
    prompt, choices = "Can the list be read as the concept?", {value: value for value in ANSWERS["questionnaire"]}
    return [
        Page([Task({"task_id": task_id}, prompt, "", choices, tuple(shown.split(", ")))], concept, definition)
        for task_id, concept, definition, shown in rows[["task_id", "subject", "context", "shown"]].to_numpy()
    ]


def _relatedness(rows: pd.DataFrame) -> list[Page]:
    choices = _grades("relatedness", "related")
    tasks = rows[["task_id", "subject", "shown"]].to_numpy()
    return [Page([Task({"task_id": task_id}, f"Theme: {theme}", words, choices) for task_id, theme, words in tasks])]


def _relevance(rows: pd.DataFrame) -> list[Page]:
    choices = _grades("relevance", "relevant")
    return [
        Page(
            [Task({"task_id": task_id}, shown, "", choices) for task_id, shown in own[["task_id", "shown"]].to_numpy()],
            text=own["context"].iloc[0],
        )
        for _, own in rows.groupby("subject", sort=False)
    ]


def _grades(study: str, quality: str) -> dict[str, str]:
    return dict(zip(ANSWERS[study], (f"{grade} {quality}" for grade in ("not", "somewhat", "very")), strict=True))
