"""The form for coding passages. It shows no book, topic, keyword or other annotator's value."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from tellshow_assets.core.spelling import file_name
from tellshow_assets.forms.page import Form, Page, Task
from tellshow_assets.sheets.sheet import name_key
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.values import value_key
from tellshow_assets.validation.annotations.yes_no import listed_as, no_beside, says_yes
from tellshow_assets.validation.settings import Concept


def coding_form(concept: Concept, passages: pd.DataFrame, codebook: Mapping[str, Code], used: Iterable[str]) -> Form:
    """`passages` has a passage_id and a text, and `used` the values that the concept's code has been given so far."""
    named = next((code for code in codebook.values() if name_key(code.name) == name_key(concept.code)), None)
    others: tuple[str, ...] = ()
    if named and named.parts:
        codes = list(dict.fromkeys(_parts(named, codebook)))
    else:
        definition = concept.definition or (named and named.definition) or None
        codes = [Code(concept.code, definition, (named and named.values) or _sides(concept))]
        if not (named and named.values):
            others = tuple(value for value in sorted(used) if not listed_as(value, codes[0].values))
    pages = [
        Page([_task(passage_id, code, others) for code in codes], text=text)
        for passage_id, text in passages[["passage_id", "text"]].to_numpy()
    ]
    instructions = ["Read each passage, and answer by what it says itself. Work alone, and consult nobody's answers."]
    name = f"annotate_{file_name(concept.name)}"
    return Form(name, f"Code passages: {concept.name}", instructions, pages, "value", has_notes=True)


def _parts(code: Code, codebook: Mapping[str, Code]) -> Iterator[Code]:
    """People judge the codes that a code of groups is derived from."""
    for part in map(codebook.__getitem__, code.parts):
        yield from _parts(part, codebook) if part.parts else [part]


def _sides(concept: Concept) -> tuple[str, ...]:
    """For a code that the codebook gives no values. They follow from study.toml alone, so no answer moves a key."""
    first = concept.yes[0]
    absent = concept.no or ["yes" if says_yes(first) is False else no_beside(first)]
    return tuple({value_key(value): value for value in [*absent, *concept.yes]}.values())


def _task(passage_id: str, code: Code, others: tuple[str, ...]) -> Task:
    cells, choices = {"item": passage_id, "code": code.name}, {value: value for value in code.values}
    return Task(cells, code.name.replace("_", " "), code.definition or "", choices, other_choices=others)
