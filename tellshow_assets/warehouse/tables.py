"""Every table and view. Each package declares its own; those here describe the results as a whole."""

from importlib import import_module

from tellshow_assets.core.schema import Column, Table, View

FRESHNESS = Table(
    "freshness",
    "Which assets this file holds. An asset that is out of date has no rows in it.",
    (
        Column("asset", "VARCHAR", "The asset's name in Dagster."),
        Column("status", "VARCHAR", "'current' or 'out of date'.", values=("current", "out of date")),
    ),
    key=("asset",),
)
FORMS = Table(
    "forms",
    "The offline pages on which people code passages, rate topics or name them.",
    (
        Column("file", "VARCHAR", "The page, under results/."),
        Column("title", "VARCHAR", "Its heading."),
        Column("tasks", "INTEGER", "How many tasks it has.", low=1),
    ),
    key=("file",),
)
STUDY_SETTINGS = Table(
    "study_settings",
    "The settings and the versions of software that the results were made with.",
    (
        Column("name", "VARCHAR", "A section and its setting, such as topics.seeds; or 'version.' and a library."),
        Column("value", "VARCHAR", "Its value, as JSON."),
    ),
    key=("name",),
)

_PACKAGES = ["corpus", "labels", "lm", "topics", "topics.topicgpt", "validation.scores", "trends"]
_PACKAGES += ["validation.annotations", "validation.concepts", "validation.ratings"]
_DECLARED = [value for name in _PACKAGES for value in vars(import_module(f"tellshow_assets.{name}.tables")).values()]
TABLES = (*dict.fromkeys(value for value in _DECLARED if isinstance(value, Table)), FRESHNESS, FORMS, STUDY_SETTINGS)
VIEWS = tuple(value for value in _DECLARED if isinstance(value, View))
