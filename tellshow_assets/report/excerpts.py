"""What the report to pass on keeps of the books: a few lines of each topic's best passages, and little of any book."""

import re
from collections import Counter
from collections.abc import Iterator

import pandas as pd
from duckdb import DuckDBPyConnection

from tellshow_assets.report.models import STRONGEST, shown_models
from tellshow_assets.warehouse.book_text import marked_columns
from tellshow_assets.warehouse.redaction import redact, stored

# Lengths are in characters, which every script has.
SHORTEST, LONGEST = 100, 240  # an excerpt; that of a short book is short, so that it can have several
BOOK_SHARE, BOOK_MOST = 0.04, 10_000  # all excerpts of a book
HEADING, HEADINGS_SHARE = 80, 0.01  # a chapter's heading, and all of a book's
RETELLING = 400
A_TOPIC = 12  # passages, among which its page chooses three
_SENTENCE_START = re.compile(r"^|(?<=[.!?])[\"'”’»]*\s+(?=\W?[^\Wa-z])|(?<=[。！？])|\n\n")

# A concept's passages and every topic's best come before any topic's second best, and other models come last.
_WANTED = f"""
    WITH ranked AS (
        SELECT model_id, topic, passage_id, list_position($models, model_id) AS model,
            row_number() OVER (PARTITION BY model_id, topic ORDER BY inferred, weight DESC, passage_id) AS turn
        FROM passage_topics JOIN passages USING (passage_id)
        WHERE list_contains($models, model_id) AND rank <= {STRONGEST} AND kind = 'chunk'
        QUALIFY turn <= {A_TOPIC}),
    wanted AS (
        SELECT passage_id, model, turn, topic, t.words FROM ranked JOIN topics t USING (model_id, topic)
        UNION ALL SELECT passage_id, 1, rank + 1, NULL, '' FROM concept_passages)
    SELECT passage_id, book_id, text, w.words FROM wanted w JOIN passages USING (passage_id)
    ORDER BY turn > 3, model, turn, topic, passage_id"""


def with_excerpts(db: DuckDBPyConnection) -> None:
    """From now on this connection shows only excerpts of passages, and of their retellings what isn't copied."""
    _store(db, dict(_excerpts(db)))
    db.execute(f"""CREATE OR REPLACE TEMP TABLE with_headings AS
        SELECT book_id FROM (
            SELECT book_id, length(chapter_title) AS heading, sum(length(text)) AS size
            FROM {stored(db, "passages")} WHERE kind = 'chunk' GROUP BY book_id, chapter, chapter_title)
        GROUP BY ALL HAVING sum(least(heading, {HEADING})) <= {HEADINGS_SHARE} * sum(size)""")
    quoting = {
        "passages.text": "(SELECT excerpt FROM excerpts WHERE excerpts.passage_id = passages.passage_id)",
        "passages.chapter_title": f"if(book_id IN (FROM with_headings), {_cut('chapter_title', HEADING)}, NULL)",
    }
    retold = f"if(passage_id IN (SELECT passage_id FROM excerpts), {_cut('text', RETELLING)}, NULL)"
    redact(db, marked_columns("always") | quoting | {"retellings.text": retold}, sentences=False, unchecked=quoting)


def _store(db: DuckDBPyConnection, excerpts: dict[str, str]) -> None:
    db.register("chosen", pd.DataFrame({"passage_id": list(excerpts), "excerpt": list(excerpts.values())}))
    db.execute("CREATE OR REPLACE TEMP TABLE excerpts AS SELECT COLUMNS(*)::VARCHAR FROM chosen")
    db.unregister("chosen")


def _cut(column: str, length: int) -> str:
    return rf"if(length({column}) > {length}, regexp_replace(left({column}, {length}), '\s\S*$', '') || ' …', {column})"


def _excerpts(db: DuckDBPyConnection) -> Iterator[tuple[str, str]]:
    sizes = db.sql("SELECT book_id, sum(length(text)) FROM passages WHERE kind = 'chunk' GROUP BY ALL").fetchall()
    allowed = {book_id: min(int(BOOK_SHARE * (size or 0)), BOOK_MOST) for book_id, size in sizes}
    models = [model["model_id"] for model in shown_models(db)]
    used: Counter[str] = Counter()
    done = set()
    for passage_id, book_id, text, words in db.execute(_WANTED, {"models": models}).fetchall() if models else ():
        length = min(max(allowed[book_id] // 4, SHORTEST), LONGEST)
        if passage_id not in done and used[book_id] + min(length, len(text)) <= allowed[book_id]:
            done.add(passage_id)
            used[book_id] += min(length, len(text))
            yield passage_id, excerpt(text, words.split(", "), length)


def excerpt(text: str, words: list[str], length: int) -> str:
    """From the start of a sentence, the stretch that has most of these words; of equals, the first."""

    def score(start: int) -> int:
        return len(set(re.findall(r"\w+", text[start : start + length].lower())).intersection(words))

    start = max((match.end() for match in _SENTENCE_START.finditer(text)), key=score)
    stretch = text[start : start + length]
    if start + length < len(text):
        stretch = re.sub(r"\s+\S{0,30}$", "", stretch) + " …"
    return f"… {stretch}" if start else stretch
