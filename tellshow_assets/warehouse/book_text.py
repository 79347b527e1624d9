"""Reading the results without the books' words, for corpora in copyright.

`Column.book_text` says where those are expected. All other text is checked against the books, since people and models
put sentences anywhere.
"""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from tellshow_assets.core.schema import literal
from tellshow_assets.warehouse.redaction import find_in_passages, redact
from tellshow_assets.warehouse.tables import TABLES

LONG = 60  # characters
_QUOTED = literal(rf"""(^|\s)('([^'\\]|\\.){{{LONG},}}'|"[^"]{{{LONG},}}")""")
_WITHOUT = {
    "always": "NULL::VARCHAR",
    # A cell that people or models fill freely, and in which they may have put an excerpt.
    "if long": "if(length({name}) > {long}, '…', {name})",
    # A message of ours that quotes such a cell.
    "in quotes": r"regexp_replace({name}, {quoted}, '\1…', 'g')",
}


def holding_book_text(db: DuckDBPyConnection, texts: Sequence[str]) -> list[bool]:
    """Whether each text has a run of eight words from the passages, or a whole sentence of two words or more."""
    return [bool(spans) for spans in find_in_passages(db, texts, sentences=True)]


def without_book_text(db: DuckDBPyConnection) -> DuckDBPyConnection:
    """The same connection, on which no table or view shows book text from now on. Its cursors still would."""
    [(is_done,)] = db.sql("SELECT getvariable('without_book_text')").fetchall()
    if not is_done:  # it takes seconds
        redact(db, marked_columns(*_WITHOUT), sentences=True)
        db.execute("SET VARIABLE without_book_text = true")
    return db


def marked_columns(*marks: str) -> dict[str, str]:
    """By `table.column`: the SQL that gives it without book text."""
    return {
        f"{table.name}.{column.name}": _WITHOUT[mark].format(name=f'"{column.name}"', long=LONG, quoted=_QUOTED)
        for table in TABLES
        for column in table.columns
        if (mark := column.book_text) and mark in marks
    }
