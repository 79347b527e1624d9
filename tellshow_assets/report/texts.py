"""Passages and retellings in small files, beside their search index. static/texts.js reads them."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby, repeat
from typing import Any

from duckdb import DuckDBPyConnection

from tellshow_assets.core.code import code_digest
from tellshow_assets.report.corpus import PASSAGE_NUMBERS
from tellshow_assets.report.files import File, Files, data_file
from tellshow_assets.report.search import Index

TEXTS_A_FILE = 100
TEXT_FILES_AN_INDEX = 300  # which bounds the memory that building one takes
TEXTS_AN_INDEX_FILE = 300
# A row is a passage's number, a text, whether to index it, and whatever else the page shows of it.
# A quote's lead-up is not indexed, since a search would find its words twice.
QUERIES = {
    "passages": f"SELECT n, text, kind = 'chunk' AS usable FROM passages JOIN {PASSAGE_NUMBERS} USING (passage_id)",
    "retellings": f"""SELECT n, text, status = 'ok' AS usable, status, lm, prompt, repeat,
            finish_reason = 'length' AS cut
        FROM retellings JOIN {PASSAGE_NUMBERS} USING (passage_id)""",
}


def add_texts(db: DuckDBPyConnection, files: Files, kind: str, passages: int) -> dict[str, Any] | None:
    """Where the page finds the texts of this kind, if there are any."""
    query = f"FROM ({QUERIES[kind]}) WHERE text IS NOT NULL"
    [(count, fingerprint)] = db.sql(f"SELECT count(*), sum(hash(text_row)) FROM ({query}) AS text_row").fetchall()
    if not count:
        return None
    span = math.ceil(TEXTS_A_FILE * passages / count)
    layout = {
        "span": span,  # passages a file
        "index_span": span * TEXT_FILES_AN_INDEX,
        "index_files": min(count, TEXTS_A_FILE * TEXT_FILES_AN_INDEX) // TEXTS_AN_INDEX_FILE + 1,
    }
    make = partial(_files, db, query, passages, **layout)
    return layout | {"folder": files.add(kind, (fingerprint, passages, code_digest(add_texts)), make)}


def _files(
    db: DuckDBPyConnection, query: str, passages: int, span: int, index_span: int, index_files: int
) -> Iterator[File]:
    texts = _by_file(db, query, span)
    for part, first in enumerate(range(0, passages, index_span)):
        own = range(first, min(first + index_span, passages))
        index = Index(len(own))
        for start, rows in zip(own[::span], texts, strict=False):
            for n, text, usable, *_ in rows:
                if usable:
                    index.add(n - first, text)
            yield data_file(f"texts-{start // span}", rows)
        yield from index.files(str(part), index_files)


def _by_file(db: DuckDBPyConnection, query: str, span: int) -> Iterator[list[tuple[Any, ...]]]:
    """The rows of each file in turn, of which some may have none."""
    result = db.execute(f"FROM ({query}) ORDER BY n, COLUMNS(* EXCLUDE (n, text))")
    done = 0
    for file, rows in groupby(
        chain.from_iterable(iter(lambda: result.fetchmany(1000), [])), lambda row: row[0] // span
    ):
        yield from repeat([], file - done)
        yield list(rows)
        done = file + 1
    yield from repeat([])
