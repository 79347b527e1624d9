"""Every table and view. Each package declares its own; those here describe the results as a whole."""

import re
from importlib import import_module

from tellshow_assets.core.schema import Column, Table, View

CURRENT, OUT_OF_DATE, SUPERSEDED = "current", "out of date", "superseded"
FRESHNESS = Table(
    "freshness",
    "Whether each asset's rows follow from the study's files and settings, as of the last run or, with the UI up, now.",
    (
        Column("asset", "VARCHAR", "The asset's name in Dagster."),
        Column(
            "status",
            "VARCHAR",
            "'current'; 'out of date'; or 'superseded', if a partial run has put newer rows in results/partial/.",
            values=(CURRENT, OUT_OF_DATE, SUPERSEDED),
        ),
        Column("reason", "VARCHAR", "Why it is not current.", optional=True),
        Column("tables", "VARCHAR[]", "The tables that it fills."),
        Column("version", "VARCHAR", "A fingerprint of its rows in this file; null if it has none.", optional=True),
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

_PACKAGES = ["corpus", "labels", "lm", "topics", "topics.methods.topicgpt", "validation.scores", "trends"]
_PACKAGES += ["validation.annotations", "validation.concepts", "validation.ratings"]
_DECLARED = [value for name in _PACKAGES for value in vars(import_module(f"tellshow_assets.{name}.tables")).values()]
TABLES = (*dict.fromkeys(value for value in _DECLARED if isinstance(value, Table)), FRESHNESS, FORMS, STUDY_SETTINGS)
VIEWS = tuple(value for value in _DECLARED if isinstance(value, View))
PUBLISHED: dict[str, Table | View] = {table.name: table for table in TABLES if table.published}
PUBLISHED |= {view.name: view for view in VIEWS}


def names_read(view: View) -> set[str]:
    """The tables and views that it reads, directly or not."""
    names = set(re.findall(r"(?:FROM|JOIN)\s+(\w+)", view.query))
    return names.union(*(names_read(other) for other in VIEWS if other.name in names - {view.name}))
