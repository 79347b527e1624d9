"""Tagged quotes, where they stand in the books, and their themes."""

from tellshow_assets.labels.matching import STATUSES
from tellshow_assets.warehouse.schema import Column, Table
from tellshow_assets.warehouse.tables.columns import BOOK_ID, PASSAGE_ID, optional

_QUOTE_ID = Column("quote_id", "VARCHAR", "The quote: a fingerprint of its source, title, author and text.")
_SOURCE = Column("source", "VARCHAR", "Where the tags come from, such as goodreads.")
_TAG = Column("tag", "VARCHAR", "The tag, in lower case.")

QUOTES = Table(
    "quotes",
    "The tagged quotes. One that a source gives twice is one row, with all its tags.",
    (
        _QUOTE_ID,
        _SOURCE,
        Column("title", "VARCHAR", "The book's title, as the source gives it.", optional=True),
        Column("author", "VARCHAR", "The book's author, as the source gives it.", optional=True),
        Column("text", "VARCHAR", "The quote; or the opening words of a passage that is known by its ends."),
        Column("tags", "VARCHAR[]", "Its tags, in lower case."),
        Column("file", "VARCHAR", "The file or address that it was first read from."),
        Column("line", "INTEGER", "Its line or row in that file, where it has one.", optional=True),
        Column("closing", "VARCHAR", "The closing words of a passage that is known by its ends.", optional=True),
        Column("words", "INTEGER", "The stated length of a passage that is known by its ends.", optional=True),
    ),
    key=("quote_id",),
)
QUOTE_MATCHES = Table(
    "quote_matches",
    "Where each quote stands in its book, or why it wasn't placed.",
    (
        _QUOTE_ID,
        Column(
            "status",
            "VARCHAR",
            "'matched'; 'too short' to place; 'ambiguous', if it fits several places; 'not found' in its book; "
            "or 'no book' of the study has its title and author.",
            values=STATUSES,
        ),
        optional(PASSAGE_ID),
        Column("score", "DOUBLE", "The normalised indel similarity, up to 100.", optional=True, low=0, high=100),
        optional(BOOK_ID),
        Column("first_word", "INTEGER", "Where the span begins, in words of the book from 1.", optional=True, low=1),
        Column("last_word", "INTEGER", "Where the span ends, in words of the book from 1.", optional=True, low=1),
        Column("omissions", "INTEGER", "How many stretches of the span the quote leaves out.", optional=True, low=0),
        Column("span", "VARCHAR", "The book's own words, from the quote's first to its last.", optional=True),
    ),
    key=("quote_id",),
)
PASSAGE_THEMES = Table(
    "passage_themes",
    "The tags of each quote's passage, and the themes that they are recoded into.",
    (
        PASSAGE_ID,
        _SOURCE,
        _TAG,
        Column("theme", "VARCHAR", "A theme that the tag stands for; null if it has none.", optional=True),
    ),
)
