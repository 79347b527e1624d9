"""The books, the list of passages, and what was left out. The page knows a book or passage by its place in a list."""

from typing import Any

from duckdb import DuckDBPyConnection

from tellshow_assets.lm.quality import STATUSES
from tellshow_assets.report.files import Rows, columns, records
from tellshow_assets.trends.books import Books

BOOK_NUMBERS = "(SELECT book_id, row_number() OVER (ORDER BY book_id) - 1 AS book FROM books)"
PASSAGE_NUMBERS = "(SELECT passage_id, row_number() OVER (ORDER BY book_id, kind, position) - 1 AS n FROM passages)"


def counts(db: DuckDBPyConnection) -> dict[str, Any]:
    query = """SELECT count(*) AS books, coalesce(sum(words), 0)::BIGINT AS words,
        min(year) AS first_year, max(year) AS last_year, count(year) AS dated,
        (SELECT count(*) FROM passages) AS passages,
        (SELECT count(*) FROM passages WHERE kind = 'quote') AS quote_passages,
        (SELECT count(*) FROM sampled_passages) AS sampled,
        (SELECT count(*) FROM sampled_passages WHERE NOT fitted) AS only_placed,
        (SELECT count(DISTINCT passage_id) FROM retellings WHERE status = 'ok') AS retold,
        (SELECT count(*) FROM retellings WHERE status != 'ok') AS unusable,
        (SELECT count(DISTINCT passage_id) FROM passage_themes WHERE theme IS NOT NULL) AS labelled,
        (SELECT count(*) FROM quote_matches WHERE status != 'matched') AS unmatched,
        (SELECT count(*) FROM rejected) AS rejected,
        (SELECT count(DISTINCT name) FROM removed_names) AS names
    FROM books"""
    return records(db.sql(query).df())[0]


def books(db: DuckDBPyConnection, known: Books) -> Rows:
    """`fields` are spelt as the trends spell them, so that a group's value finds its books."""
    rows = records(db.sql("SELECT book_id, title, author, year, words FROM books ORDER BY book_id").df())
    fields = records(known.fields.drop(columns=["title", "year"]).astype("string"))
    return [row | {"fields": [pair for pair in own.items() if pair[1]]} for row, own in zip(rows, fields, strict=True)]


def passages(db: DuckDBPyConnection) -> dict[str, Any]:
    numbered = f"passages JOIN {PASSAGE_NUMBERS} USING (passage_id) JOIN {BOOK_NUMBERS} USING (book_id)"
    listed = f"""SELECT passage_id AS id, book, (kind = 'quote')::INTEGER AS quote, position, chapter,
        round(place, 4) AS place, (text IS NOT NULL)::INTEGER AS has_text FROM {numbered} ORDER BY n"""
    chapters = f"""SELECT book, chapter, min(chapter_title) AS title, min(n) AS first, count(*) AS passages
        FROM {numbered} WHERE kind = 'chunk' GROUP BY ALL ORDER BY first"""
    return columns(db.sql(listed).df()) | {"chapters": records(db.sql(chapters).df())}


def passage_sets(db: DuckDBPyConnection) -> list[tuple[str, list[int]]]:
    """The passages that carry each label or annotation, by the name that an address gives them."""
    return db.sql(f"""
        SELECT name, list(DISTINCT n ORDER BY n) FROM (
            SELECT 'labelled with a theme' AS name, passage_id FROM passage_themes WHERE theme IS NOT NULL
            UNION ALL SELECT 'labelled ' || theme, passage_id FROM passage_themes
            UNION ALL SELECT 'coded ' || code || ': ' || value, passage_id FROM item_values
            UNION ALL SELECT 'whose retelling is ' || status, passage_id FROM retellings WHERE status != 'ok'
            UNION ALL SELECT 'disputed as to ' || code, passage_id FROM item_values WHERE votes IS NOT NULL
        ) JOIN {PASSAGE_NUMBERS} USING (passage_id) WHERE name IS NOT NULL GROUP BY name ORDER BY name""").fetchall()


def left_out(db: DuckDBPyConnection) -> dict[str, Any]:
    queries = {
        "rejected": "SELECT kind, file, line, reason FROM rejected ORDER BY kind != 'file', kind, file, line, reason",
        "retellings": f"""SELECT book, lm, prompt, status, count(*) AS retellings
            FROM retellings JOIN passages USING (passage_id) JOIN {BOOK_NUMBERS} USING (book_id)
            WHERE status != 'ok' GROUP BY ALL ORDER BY retellings DESC, book, lm, prompt, status""",
        "quotes": "FROM match_rates",
    }
    return {name: records(db.sql(query).df()) for name, query in queries.items()} | {"statuses": STATUSES}


def removed_names(db: DuckDBPyConnection) -> list[tuple[int, list[str]]]:
    """Each book's, the commonest first."""
    return db.sql(f"""
        SELECT book, list(name ORDER BY mentions DESC, name)
        FROM (SELECT book_id, name, max(mentions) AS mentions FROM removed_names GROUP BY ALL)
        JOIN {BOOK_NUMBERS} USING (book_id) GROUP BY book ORDER BY book""").fetchall()
