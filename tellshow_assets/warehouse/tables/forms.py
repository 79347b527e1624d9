"""The offline forms."""

from tellshow_assets.warehouse.schema import Column, Table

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
