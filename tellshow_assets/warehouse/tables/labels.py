"""Tagged quotes, where they stand in the books, and their themes."""

from tellshow_assets.warehouse.schema import Column, Table
from tellshow_assets.warehouse.tables.columns import PASSAGE_ID

PASSAGE_THEMES = Table(
    "passage_themes",
    "The tags of each quote's passage, and the themes that they are recoded into.",
    (
        PASSAGE_ID,
        Column("source", "VARCHAR", "Where the tag comes from, such as goodreads."),
        Column("tag", "VARCHAR", "The tag."),
        Column("theme", "VARCHAR", "A theme that the tag stands for; null if it has none.", optional=True),
    ),
)
