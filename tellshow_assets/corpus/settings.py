"""The [corpus] section of study.toml."""

import codecs
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from tellshow_assets.core.section import Section, listed

DEFAULT_MIRROR = "https://gutenberg.pglaf.org"  # run by the Project Gutenberg Literary Archive Foundation


class GutenbergQuery(Section):
    author: str | None = Field(None, description="Words of an author's name.")
    subject: str | None = Field(None, description="Words of a subject heading.")
    bookshelf: str | None = Field(None, description="Words of a bookshelf's name.")
    language: str | None = Field(None, description="A language's name or code.")
    limit: int | None = Field(None, ge=1, strict=True, description="The most books to take. Unset: 100.")

    def __str__(self) -> str:
        return ", ".join(f"{name} = {value!r}" for name, value in self if value is not None)


class Corpus(Section):
    passage_words: int = Field(250, ge=20, le=2000, strict=True, description="The most words in a passage.")
    sample: Annotated[int, Field(ge=0, strict=True)] | Literal["all", "paper"] = Field(
        2000,
        description='How many unlabelled passages to model, spread evenly over the books; or "all"; or "paper", '
        "for as many as are labelled. Labelled passages are always modelled as well.",
    )
    encoding: str | None = Field(
        None,
        description='The code page of text files that are not UTF-8, UTF-16 or Windows-1252, such as "cp1251".',
    )
    metadata: Annotated[list[str], BeforeValidator(listed)] | None = Field(
        None,
        description="The metadata tables. Unset: each table beside study.toml with `metadata` in its name.",
    )
    gutenberg: Annotated[list[Annotated[int, Field(ge=1)]], BeforeValidator(listed)] = Field(
        [], description="The numbers of books to fetch from Project Gutenberg."
    )
    gutenberg_query: Annotated[list[GutenbergQuery], BeforeValidator(listed)] = Field(
        [], description="Queries of its catalogue."
    )
    mirror: str = Field(DEFAULT_MIRROR, description="The mirror to fetch from.")

    @field_validator("encoding")
    @classmethod
    def _is_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)  # refuses codecs that are not for text, such as base64
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError(f'{name!r} is not an encoding, such as "cp1251" or "iso-8859-2"') from None
