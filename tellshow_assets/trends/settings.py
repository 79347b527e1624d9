"""The [[question]] entries of study.toml."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt

from tellshow_assets.core.section import Section, listed
from tellshow_assets.trends.conditions import Condition


def _condition(text: str) -> str:
    Condition.parse(text)
    return text


class Question(Section):
    name: str = Field(min_length=1, description="The question's name, which also names its group of topics.")
    topics: Annotated[list[StrictInt | str], BeforeValidator(listed)] = Field(
        min_length=1, description="Topics' numbers, ids or labels, or concepts' names. Their shares are added up."
    )
    by: Annotated[list[str], BeforeValidator(listed)] = Field(
        ["decade"], min_length=1, description="What to group books by: decade, author, language or a metadata column."
    )
    where: Annotated[list[Annotated[str, AfterValidator(_condition)]], BeforeValidator(listed)] = Field(
        [], description='Conditions that books must all meet, such as "gender=female" or "year=1840..1900".'
    )
    model: str | None = Field(None, description="A model_id of `topic_models`. Unset: the leading model.")


def _distinct(questions: list[Question]) -> list[Question]:
    names = [question.name.casefold() for question in questions]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two questions are called {twice[0]!r}. Rename one")
    return questions


Questions = Annotated[list[Question], AfterValidator(_distinct)]
