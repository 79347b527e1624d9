"""Shadowing the published tables, on one connection, by ones in which the books' words are replaced by an ellipsis."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import pandas as pd
from duckdb import DuckDBPyConnection

from tellshow_assets.corpus.phrases import Span
from tellshow_assets.corpus.wording import find_wording
from tellshow_assets.warehouse.tables import TABLES, VIEWS

_TEXT, _LIST = "VARCHAR", "VARCHAR[]"
_CHOICES = {f"{table.name}.{column.name}" for table in TABLES for column in table.columns if column.values}
# A book may well use its own title, and must still be cited. One that reads like a sentence is checked all the same.
_CITATIONS = """SELECT name FROM (SELECT unnest([book_id, file, title, author]) AS name FROM {books})
    WHERE length(name) <= 100 AND NOT regexp_matches(name, '\\pL{{2}}[.!?。]\\PL*$')"""


def stored(db: DuckDBPyConnection, table: str) -> str:
    """The name of a table as it is in the file, whatever shadows it."""
    [(database,)] = db.sql("SELECT current_database()").fetchall()
    return f"{_quoted(database)}.main.{_quoted(table)}"


def find_in_passages(db: DuckDBPyConnection, texts: Sequence[str], *, sentences: bool) -> list[list[Span]]:
    def passages() -> Iterator[list[str]]:
        rows = db.execute(f"SELECT text FROM {stored(db, 'passages')} WHERE text IS NOT NULL")
        while batch := rows.fetchmany(200):
            yield [text for (text,) in batch]

    return find_wording(texts, passages, sentences=sentences)


def redact(
    db: DuckDBPyConnection, replaced: Mapping[str, str], *, sentences: bool, unchecked: Collection[str] = ()
) -> None:
    """`replaced` has SQL to show in place of some columns, and `unchecked` may quote. Both go by `table.column`."""
    tables = _stored_columns(db)
    queries = {table: _query(db, table, columns, replaced) for table, columns in tables.items()}
    exempt = {*_CHOICES, *unchecked}
    checked = {
        table: {name: type for name, type in own.items() if type in (_TEXT, _LIST) and f"{table}.{name}" not in exempt}
        for table, own in tables.items()
    }
    cells = {table: _distinct_texts(db, queries[table], columns) for table, columns in checked.items()}
    citations = {name for (name,) in db.sql(_CITATIONS.format(books=stored(db, "books"))).fetchall()}
    texts = sorted(set().union(*cells.values()) - citations)
    redacted = _redacted(texts, find_in_passages(db, texts, sentences=sentences))
    for table, columns in checked.items():
        if own := {text: redacted[text] for text in cells[table] & redacted.keys()}:
            copy = _quoted(f"redacted {table}")
            db.execute(f"CREATE OR REPLACE TEMP TABLE {copy} AS {queries[table]}")
            queries[table] = f"FROM {copy}"
            for column, type in columns.items():
                _update(db, copy, _quoted(column), type, own)
        db.execute(f"CREATE OR REPLACE TEMP VIEW {_quoted(table)} AS {queries[table]}")
    _shadow_views(db)


def _stored_columns(db: DuckDBPyConnection) -> dict[str, dict[str, str]]:
    """Each table's columns and types. They are the file's, since an earlier version may have written it."""
    tables: dict[str, dict[str, str]] = defaultdict(dict)
    for table, column, type in db.sql("""
        SELECT table_name, column_name, data_type FROM duckdb_columns()
        WHERE table_oid IN (SELECT table_oid FROM duckdb_tables() WHERE database_name = current_database())
        ORDER BY table_name, column_index""").fetchall():
        tables[table][column] = type
    if "version" not in tables["freshness"]:  # that of version 0.1 has no free text, and is shadowed already
        del tables["freshness"]
    return tables


def _query(db: DuckDBPyConnection, table: str, columns: Collection[str], replaced: Mapping[str, str]) -> str:
    shown = (f"{replaced.get(f'{table}.{column}', _quoted(column))} AS {_quoted(column)}" for column in columns)
    return f"SELECT {', '.join(shown)} FROM {stored(db, table)} AS {_quoted(table)}"


def _distinct_texts(db: DuckDBPyConnection, query: str, columns: Mapping[str, str]) -> set[str]:
    """Without single words, such as ids, which are the most of them."""
    lists = [_quoted(column) if type == _LIST else f"[{_quoted(column)}]" for column, type in columns.items()]
    distinct = f"SELECT DISTINCT unnest(flatten([{', '.join(lists)}]::VARCHAR[][])) AS cell FROM ({query})"
    return {text for (text,) in db.sql(f"FROM ({distinct}) WHERE regexp_matches(cell, '[^a-zA-Z0-9]')").fetchall()}


def _redacted(texts: Sequence[str], spans: Sequence[list[Span]]) -> dict[str, str]:
    """Texts that differed still do, so that two codes or groups don't become one."""
    redacted, seen = {}, Counter(texts)
    for text, own in zip(texts, spans, strict=True):
        if own:
            rest = _without_spans(text, own)
            seen[rest] += 1
            redacted[text] = _still_json(text, rest) or (rest if seen[rest] == 1 else f"{rest} ({seen[rest]})")
    return redacted


def _without_spans(text: str, spans: list[Span]) -> str:
    for start, end in reversed(spans):
        text = f"{text[:start]}…{text[end:].removeprefix('.')}"
    return text


def _still_json(text: str, rest: str) -> str | None:
    """Settings are stored as JSON, which must stay valid."""
    if not _is_json(text):
        return None
    return rest if _is_json(rest) else '"…"'


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError, RecursionError:
        return False
    return True


def _update(db: DuckDBPyConnection, table: str, column: str, type: str, redacted: dict[str, str]) -> None:
    if type == _LIST:
        without = f"[if(list_contains($texts, entry), '…', entry) FOR entry IN {column}]"
        db.execute(f"UPDATE {table} SET {column} = {without}", {"texts": list(redacted)})
    else:
        db.register("redactions", pd.DataFrame({"as_stored": list(redacted), "as_shown": list(redacted.values())}))
        db.execute(f"UPDATE {table} SET {column} = as_shown FROM redactions WHERE {column} = as_stored")
        db.unregister("redactions")


def _shadow_views(db: DuckDBPyConnection) -> None:
    """The file's own views would read the file's own tables."""
    views = dict(
        db.sql("SELECT view_name, sql FROM duckdb_views() WHERE database_name = current_database()").fetchall()
    )
    for view in VIEWS:
        if view.name in views:
            db.execute(views[view.name].replace("CREATE VIEW", "CREATE OR REPLACE TEMP VIEW", 1))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
