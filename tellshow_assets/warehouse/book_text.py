"""Reading the results without the books' words, for corpora in copyright. `Column.book_text` says where those are."""

from collections.abc import Callable, Iterator, Sequence

from duckdb import DuckDBPyConnection

from tellshow_assets.core.schema import Column, Table, literal
from tellshow_assets.corpus.phrases import Span
from tellshow_assets.corpus.wording import find_wording
from tellshow_assets.warehouse.tables import FRESHNESS, TABLES, VIEWS

LONG = 60  # characters
_QUOTED = literal(rf"""(^|\s)('([^'\\]|\\.){{{LONG},}}'|"[^"]{{{LONG},}}")""")
_WITHOUT = {
    None: "{name}",
    "always": "NULL::VARCHAR",
    # A cell that people or models fill freely, and in which they may have put an excerpt.
    "if long": "if(length({name}) > {long}, '…', {name})",
    # A message of ours that quotes such a cell.
    "in quotes": r"regexp_replace({name}, {quoted}, '\1…', 'g')",
}


def holding_book_text(db: DuckDBPyConnection, texts: Sequence[str]) -> list[bool]:
    """Whether each text has a run of eight words from the passages, or a whole sentence of two words or more."""
    return [bool(spans) for spans in _find(db, texts, sentences=True)]


def _find(db: DuckDBPyConnection, texts: Sequence[str], *, sentences: bool) -> list[list[Span]]:
    def passages() -> Iterator[list[str]]:
        rows = db.execute(f"SELECT text FROM {stored(db, 'passages')} WHERE text IS NOT NULL")
        while batch := rows.fetchmany(200):
            yield [text for (text,) in batch]

    return find_wording(texts, passages, sentences=sentences)


def stored(db: DuckDBPyConnection, table: str) -> str:
    """The name of a table as it is in the file, whatever shadows it on this connection."""
    [(database,)] = db.sql("SELECT current_database()").fetchall()
    return f'"{database}".main."{table}"'


def without_book_text(db: DuckDBPyConnection) -> DuckDBPyConnection:
    """The same connection, on which no table or view shows book text from now on. Its cursors still would."""
    [(database,)] = db.sql("SELECT current_database()").fetchall()

    def select(table: Table) -> str:
        columns = ", ".join(map(_without, table.columns))
        return f'SELECT {columns} FROM "{database}".main.{table.name}'

    return shadow_tables(db, select)


def _without(column: Column) -> str:
    name = f'"{column.name}"'
    return f"{_WITHOUT[column.book_text].format(name=name, long=LONG, quoted=_QUOTED)} AS {name}"


def shadow_tables(db: DuckDBPyConnection, select: Callable[[Table], str]) -> DuckDBPyConnection:
    """On this connection only, let each table's name mean a query, and the views follow."""
    queries = {table.name: select(table) for table in TABLES if table.published and table != FRESHNESS}
    for name, query in (queries | {view.name: view.query for view in VIEWS}).items():
        db.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS {query}")
    return db
