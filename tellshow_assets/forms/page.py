"""What every form is made of, and its one self-contained page."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from tellshow_assets.core.digests import digest
from tellshow_assets.sheets.times import ANSWERED_AT, NOTED_AT

TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = (
    "csv",
    "store",
    "answers",
    "fields",
    "pages",
    "keys",
    "files",
    "first-release",
    "people",
    "start",
)  # joined as one
Row = dict[str, str]  # of the saved table


@dataclass(frozen=True)
class Task:
    """One row of the saved table. Its answer is one of the choices or, where there are none, typed."""

    cells: Row  # those that are given. Whoever has the form can read them.
    prompt: str
    hint: str = ""
    choices: dict[str, str] = field(default_factory=dict)  # the value that is saved, and its wording
    words: tuple[str, ...] = ()  # that can be struck out
    other_choices: tuple[str, ...] = ()  # these may come and go between runs, so they stand last and have no key
    replaces: tuple[Row, ...] = ()  # those of `Form.rows` that answer it so far, the one that counts first
    answer: str = ""  # what that comes to

    @property
    def first_key(self) -> str:
        """What the first release's forms kept its answer under, in browsers that may still have it."""
        return digest(self.cells, self.prompt, self.answer)[:16]

    @property
    def digits(self) -> dict[str, str]:
        """The key for each choice: its own digit, as in `0` or `2nd`, if all have one, or else its place."""
        own = {value: value[0] for value in self.choices if value[0] in "0123456789"}
        return (
            own if len(set(own.values())) == len(self.choices) else dict(zip(self.choices, "123456789", strict=False))
        )


@dataclass(frozen=True)
class Page:
    tasks: list[Task]
    heading: str = ""
    text: str = ""

    @property
    def first_key(self) -> str:
        """What the first release's forms kept its note under."""
        return digest(self.heading, self.text)[:16]


@dataclass(frozen=True)
class Form:
    name: str  # of its own file, and the start of the name of those that it saves
    title: str
    instructions: list[str]
    pages: list[Page]
    answer_column: str
    struck_column: str = ""
    removes_column: str = ""  # for the rows that take back one of `rows`
    has_notes: bool = False
    for_annotator: bool = True  # false if it is for the study's owner, who gives no name and sends nothing back
    rows: list[Row] = field(default_factory=list)  # that it starts with

    @property
    def tasks(self) -> list[Task]:
        return [task for page in self.pages for task in page.tasks]


def render(form: Form, study_marks: Sequence[str]) -> bytes:
    """`study_marks` tell this study from another whose form is put in the same place. Some must outlast a rerun."""
    return _template().render(form=form, settings=_settings(form) | {"studyMarks": study_marks}).encode()


def _settings(form: Form) -> dict[str, Any]:
    """What the scripts need to know."""
    answer = [column for column in (form.struck_column, form.answer_column) if column]
    return {
        "name": form.name,
        "forAnnotator": form.for_annotator,
        "given": list(form.tasks[0].cells),
        "answer": form.answer_column,
        "removes": form.removes_column,
        # The columns that each time is of. A newer note must not bring an older answer with it.
        "timed": {ANSWERED_AT: answer} | ({NOTED_AT: ["notes"]} if form.has_notes else {}),
        "rows": form.rows,
        "version": digest(form.rows),
    }


@cache
def _template() -> jinja2.Template:
    page, style = ((TEMPLATES / name).read_text(encoding="utf-8") for name in ("form.html", "form.css"))
    script = "\n".join((TEMPLATES / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()  # no other script may run
    pages = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    return pages.from_string(page, {"style": style, "script": script, "script_hash": script_hash})
