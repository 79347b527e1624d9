"""The [report] section of study.toml."""

from typing import Literal

from pydantic import Field

from tellshow_assets.core.section import Section

BookText = bool | Literal["excerpts"]


class Report(Section):
    title: str | None = Field(None, min_length=1, description="The report's title. Unset: Themes in so many books.")
    book_text: BookText = Field(
        "excerpts",
        description='What the report to pass on holds of the books: short "excerpts"; their whole text, if true; or, '
        "if false, no sentence, and then neither do exports. Your reading copy always holds all.",
    )
