"""Tagged quotes, where they stand in the books, and their themes."""

from tellshow_assets.core.columns import BOOK_ID, PASSAGE_ID, optional
from tellshow_assets.core.schema import Column, Table, View
from tellshow_assets.labels.quote import STATUSES

_QUOTE_ID = Column("quote_id", "VARCHAR", "The quote: a fingerprint of its source, title, author and text.")
_SOURCE = Column("source", "VARCHAR", "Where the tags come from, such as goodreads.")
_TAG = Column("tag", "VARCHAR", "The tag, in lower case.")


def _quoted(name: str, comment: str) -> Column:
    return Column(name, "VARCHAR", comment, book_text="always")


QUOTES = Table(
    "quotes",
    "The tagged quotes. One that a source gives twice is one row, with all its tags.",
    (
        _QUOTE_ID,
        _SOURCE,
        Column("title", "VARCHAR", "The book's title, as the source gives it.", optional=True),
        Column("author", "VARCHAR", "The book's author, as the source gives it.", optional=True),
        _quoted("text", "The quote; or the opening words of a passage that is known by its ends."),
        Column("tags", "VARCHAR[]", "Its tags, in lower case."),
        Column("file", "VARCHAR", "The file or address that it was first read from."),
        Column("line", "INTEGER", "Its line or row in that file, where it has one.", optional=True),
        optional(_quoted("closing", "The closing words of a passage that is known by its ends.")),
        Column("length", "INTEGER", "The stated length of a passage that is known by its ends.", optional=True),
        # Text, because DuckDB 1.0 can't read a column of lists that are all empty.
        Column("themes", "VARCHAR", "Its themes, one a line, if its source has recoded the tags itself."),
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
        optional(_quoted("span", "The book's own words, from the quote's first to its last.")),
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
UNMAPPED_TAGS = Table(
    "unmapped_tags",
    "The frequent tags that have no theme, with those that share a word together.",
    (
        Column("shared_word", "VARCHAR", "The word that the tag shares with most others."),
        _TAG,
        Column("passages", "INTEGER", "The number of passages.", low=1),
    ),
    key=("tag",),
)
MATCH_RATES = View(
    "match_rates",
    "What became of each source's quotes.",
    """SELECT source, status, count(*) AS quotes, count(*) / sum(count(*)) OVER (PARTITION BY source) AS share
    FROM quotes JOIN quote_matches USING (quote_id) GROUP BY source, status ORDER BY source, quotes DESC, status""",
    {
        "source": _SOURCE.comment,
        "status": "'matched', or why not, as in quote_matches.",
        "quotes": "The number of quotes.",
        "share": "Their share of the source's quotes, from 0 to 1.",
    },
)
LABEL_OVERVIEW = View(
    "label_overview",
    "The passages and their labels in numbers, as in table 6 of Lucy et al. (2025).",
    """WITH pairs AS (SELECT DISTINCT passage_id, source, theme FROM passage_themes WHERE theme IS NOT NULL),
    labelled AS (
        SELECT passage_id, book_id, count(DISTINCT theme) AS themes FROM pairs JOIN passages USING (passage_id)
        GROUP BY ALL),
    modelled AS (SELECT words FROM passages SEMI JOIN sampled_passages USING (passage_id))
    SELECT measure, value::DOUBLE AS value FROM (
        SELECT 1, 'passages modelled', count(*) FROM modelled
        UNION ALL SELECT 2, 'passages with a theme', count(*) FROM labelled
        UNION ALL SELECT 3, 'words in a modelled passage, on average', round(avg(words), 2) FROM modelled
        UNION ALL SELECT 4, 'words modelled', sum(words) FROM modelled
        UNION ALL SELECT 5, 'books with a labelled passage', count(DISTINCT book_id) FROM labelled
        UNION ALL SELECT 6, 'themes of a labelled passage, on average', round(avg(themes), 2) FROM labelled
        UNION ALL SELECT 7, 'theme-passage pairs, summed over sources', count(*) FROM pairs
        UNION ALL SELECT 8, 'theme-passage pairs from ' || source, count(*) FROM pairs GROUP BY source
    ) AS lines(line, measure, value) ORDER BY line, measure""",
    {"measure": "What is counted.", "value": "The count or the average."},
)
THEME_COUNTS = View(
    "theme_counts",
    "The passages of each theme and source, as in table 7 of Lucy et al. (2025).",
    """SELECT theme, source, count(DISTINCT passage_id) AS passages FROM passage_themes WHERE theme IS NOT NULL
    GROUP BY ALL ORDER BY ALL""",
    {"theme": "The theme.", "source": _SOURCE.comment, "passages": "The number of passages."},
)
