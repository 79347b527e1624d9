"""The books, their passages, and what was left out."""

from tellshow_assets.core.columns import (
    BOOK_ID,
    PASSAGE_ID,
    weight,
)
from tellshow_assets.core.schema import Column, Table, View

BOOKS = Table(
    "books",
    "One row for each work in the corpus.",
    (
        BOOK_ID,
        Column("file", "VARCHAR", "The file that it was read from; the first, if it has several volumes."),
        Column("title", "VARCHAR", "The title, or the file's name if nothing gives one."),
        Column("author", "VARCHAR", "The author, if known.", optional=True),
        Column("year", "INTEGER", "The year of first publication, if known.", optional=True),
        Column("language", "VARCHAR", "The language, as a two-letter code."),
        Column("words", "INTEGER", "The number of words, counted at spaces.", low=1),
    ),
    key=("book_id",),
)
BOOK_FILES = Table(
    "book_files",
    "The files that each book was read from.",
    (
        BOOK_ID,
        Column("volume", "INTEGER", "The file's place in the book, from 1.", low=1),
        Column("file", "VARCHAR", "The file that it was read from."),
        Column("digest", "VARCHAR", "A fingerprint of the text that was read."),
    ),
    key=("book_id", "volume"),
)
BOOK_COPIES = Table(
    "book_copies",
    "A book's other files: copies that were left out, and former names. Users' tables may still name it by them.",
    (
        BOOK_ID,
        Column("file", "VARCHAR", "The copy, or the former name."),
        Column("renamed", "INTEGER", "For a former name, its place among those, the oldest first.", optional=True),
    ),
    key=("file",),
    published=False,
)
PASSAGES = Table(
    "passages",
    "The books, cut into runs of whole paragraphs.",
    (
        PASSAGE_ID,
        BOOK_ID,
        Column("kind", "VARCHAR", "'chunk' tiles the book; 'quote' leads up to a quote.", values=("chunk", "quote")),
        Column("position", "INTEGER", "Its number among its book's passages of its kind, from 1.", low=1),
        weight("Where its middle lies in the book, from 0 to 1.", "place"),
        Column("chapter", "INTEGER", "Its chapter's number, counted through the book from 1.", low=1),
        Column("chapter_title", "VARCHAR", "Its chapter's heading, if it has one.", optional=True, book_text="always"),
        Column("words", "INTEGER", "The number of words, counted at spaces.", low=1),
        Column("text", "VARCHAR", "The passage, with a blank line between paragraphs.", book_text="always"),
    ),
    key=("passage_id",),
)
SAMPLED_PASSAGES = Table(
    "sampled_passages",
    "The passages that are retold and modelled.",
    (PASSAGE_ID, Column("fitted", "BOOLEAN", "False if its book is only placed in the models.")),
    key=("passage_id",),
)
REJECTED = Table(
    "rejected",
    "What was left out, and why. Retellings that were left out are in retellings, by status.",
    (
        Column(
            "kind",
            "VARCHAR",
            "What was left out: a 'file', a 'part' of one, a table's 'row', a 'passage', or a book's 'metadata'.",
            values=("file", "part", "row", "passage", "metadata"),
        ),
        Column("file", "VARCHAR", "The file that it came from."),
        Column("line", "INTEGER", "Its line or row in that file, where it has one.", optional=True),
        Column("reason", "VARCHAR", "Why, and what to do about it.", book_text="in quotes"),
    ),
)
BOOK_METADATA = Table(
    "book_metadata",
    "The further columns of the metadata table, such as genre or gender, to group books by.",
    (
        BOOK_ID,
        Column("field", "VARCHAR", "The column's name."),
        Column("value", "VARCHAR", "The cell, as typed.", book_text="if long"),
    ),
    key=("book_id", "field"),
)
FETCHED = Table(
    "fetched",
    "The books from Project Gutenberg that the study has and wants.",
    (
        Column("file", "VARCHAR", "The copy's name."),
        Column("digest", "VARCHAR", "A fingerprint of its bytes."),
    ),
    key=("file",),
    published=False,
)
CHANGES = Table(
    "changes",
    "What each refresh added to the corpus, changed in it and removed from it.",
    (
        Column("refreshed_at", "TIMESTAMP", "When the change was found, in UTC."),
        Column("change", "VARCHAR", "'added', 'changed' or 'removed'.", values=("added", "changed", "removed")),
        Column("file", "VARCHAR", "The file that it was read from."),
        Column("title", "VARCHAR", "The title, or the file's name if nothing gives one."),
        Column("digest", "VARCHAR", "A fingerprint of the text that was read."),
    ),
)
SAMPLE_TEXTS = View(
    "sample_texts",
    "The sampled passages with their texts, to be retold elsewhere.",
    """SELECT passage_id, book_id, language, text
    FROM sampled_passages JOIN passages USING (passage_id) JOIN books USING (book_id) ORDER BY book_id, position""",
    {"text": "The passage's text."},
)
