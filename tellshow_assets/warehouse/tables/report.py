"""What the report needs to know of a study, beside its results."""

from tellshow_assets.warehouse.schema import Column, Table

STUDY_SETTINGS = Table(
    "study_settings",
    "The settings and the versions of software that the results were made with.",
    (
        Column("name", "VARCHAR", "A section and its setting, such as topics.seeds; or 'version.' and a library."),
        Column("value", "VARCHAR", "Its value, as JSON."),
    ),
    key=("name",),
)
