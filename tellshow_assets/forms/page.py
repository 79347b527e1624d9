"""What every form is made of, and its one self-contained page."""

import base64
import hashlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import jinja2

from tellshow_assets.core.digests import digest

TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class Task:
    """One row of the saved table. Its answer is one of the choices or, where there are none, typed."""

    cells: dict[str, str]  # those that are given. Whoever has the form can read them.
    prompt: str
    hint: str = ""
    choices: dict[str, str] = field(default_factory=dict)  # the value that is saved, and its wording
    words: tuple[str, ...] = ()  # that can be struck out
    answer: str = ""  # to start with

    @property
    def key(self) -> str:
        """What the browser keeps its answer under. It stays the same when other tasks of the form change."""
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
    def key(self) -> str:
        return digest(self.heading, self.text)[:16]


@dataclass(frozen=True)
class Form:
    name: str  # of its own file, and of the one that it saves
    title: str
    instructions: list[str]
    pages: list[Page]
    answer_column: str
    struck_column: str = ""
    has_notes: bool = False
    for_annotator: bool = True  # false if it is for the study's owner, who gives no name and sends nothing back

    @property
    def tasks(self) -> list[Task]:
        return [task for page in self.pages for task in page.tasks]


def render(form: Form) -> bytes:
    return _template().render(form=form).encode()


@cache
def _template() -> jinja2.Template:
    page, style, script = ((TEMPLATES / f"form.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js"))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()  # no other script may run
    pages = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    return pages.from_string(page, {"style": style, "script": script, "script_hash": script_hash})
