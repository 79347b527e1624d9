"""The [report] section of study.toml."""

from pydantic import Field

from tellshow_assets.core.section import Section


class Report(Section):
    title: str | None = Field(None, min_length=1, description="The report's title. Unset: Themes in so many books.")
    book_text: bool = Field(
        True, description="False leaves passages, quotes and retellings out of the report and of exports."
    )
