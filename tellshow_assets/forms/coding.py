"""The form for coding passages. It shows no book, topic, keyword or other annotator's value."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from tellshow_assets.core.spelling import file_name
from tellshow_assets.forms.page import Form, Page, Task
from tellshow_assets.sheets.sheet import name_key
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.values import value_key
from tellshow_assets.validation.settings import Concept


def coding_form(concept: Concept, passages: pd.DataFrame, codebook: Mapping[str, Code], used: Iterable[str]) -> Form:
    """`passages` has a passage_id and a text, and `used` the values that the concept's code has been given so far."""
    named = next((code for code in codebook.values() if name_key(code.name) == name_key(concept.code)), None)
    if named and named.parts:
        codes = list(dict.fromkeys(_parts(named, codebook)))
    else:
        definition = concept.definition or (named and named.definition) or None
        codes = [Code(concept.code, definition, (named and named.values) or _values(concept, used))]
    pages = [
        Page([_task(passage_id, code) for code in codes], text=text)
        for passage_id, text in passages[["passage_id", "text"]].to_numpy()
    ]
    instructions = ["Read each passage, and answer by what it says itself. Work alone, and consult nobody's answers."]
    name = f"annotate_{file_name(concept.name)}"
    return Form(name, f"Code passages: {concept.name}", instructions, pages, "value", has_notes=True)


def _parts(code: Code, codebook: Mapping[str, Code]) -> Iterator[Code]:
    """People judge the codes that a code of groups is derived from."""
    for part in map(codebook.__getitem__, code.parts):
        yield from _parts(part, codebook) if part.parts else [part]


def _values(concept: Concept, used: Iterable[str]) -> tuple[str, ...]:
    """For a code that the codebook gives none: those that the study knows of, with at least one for absence."""
    values = [*concept.no, *concept.yes, *sorted(used)]
    absent = [] if any(concept.side(value) is False for value in values) else ["no"]
    spelled: dict[str, str] = {}
    return tuple(dict.fromkeys(spelled.setdefault(value_key(value), value) for value in absent + values))


def _task(passage_id: str, code: Code) -> Task:
    choices = {value: value for value in code.values}
    return Task({"item": passage_id, "code": code.name}, code.name.replace("_", " "), code.definition or "", choices)
