"""Passages and retellings in small files, with an index of their words. static/texts.js reads both."""

import math
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np
import regex
from duckdb import DuckDBPyConnection

from tellshow_assets.digests import code_digest
from tellshow_assets.report.corpus import PASSAGE_NUMBERS
from tellshow_assets.report.files import File, Files, data_file

TEXTS_A_FILE = 100
TEXTS_AN_INDEX_FILE = 300
# In scripts that have no spaces, each character is a word. static/texts.js must split words in the same way.
_UNSPACED = r"\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}"
_WORD = regex.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\p{{L}}\p{{N}}\p{{M}}])+")
_MARKS = regex.compile(r"\p{M}")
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
    query = QUERIES[kind]
    [(count, fingerprint)] = db.sql(f"SELECT count(*), sum(hash(text_row)) FROM ({query}) AS text_row").fetchall()
    if not count:
        return None
    span, index_files = math.ceil(TEXTS_A_FILE * passages / count), count // TEXTS_AN_INDEX_FILE + 1
    make = partial(_text_files, db, query, range(0, passages, span), index_files)
    folder = files.add(kind, (fingerprint, passages, code_digest("report/*.py")), make)
    return {"folder": folder, "span": span, "index_files": index_files}


def words(text: str) -> list[str]:
    """Without case or accents."""
    return [_MARKS.sub("", unicodedata.normalize("NFKD", word)).lower() for word in _WORD.findall(text)]


def _text_files(db: DuckDBPyConnection, query: str, starts: range, index_files: int) -> Iterator[File]:
    having: dict[str, array[int]] = defaultdict(partial(array, "i"))
    words_in = cache(words)  # of what stands between two spaces, since most of that recurs
    rows = _stream(db, f"FROM ({query}) ORDER BY n, COLUMNS(* EXCLUDE (n, text))")
    row = next(rows, None)
    for number, start in enumerate(starts):
        own = []
        while row and row[0] < start + starts.step:
            own.append(row)
            row = next(rows, None)
        for n, text, usable, *_ in own:
            for word in set(chain.from_iterable(map(words_in, set(text.split())))) if usable else ():
                having[word].append(n)
        yield data_file(f"texts-{number}", own)
    yield from _index_files(having, index_files)


def _stream(db: DuckDBPyConnection, query: str) -> Iterator[tuple[Any, ...]]:
    result = db.execute(query)
    while rows := result.fetchmany(1000):
        yield from rows


def _index_files(having: dict[str, "array[int]"], count: int) -> Iterator[File]:
    """A word's file follows from its first two letters, so that one file has all that `griev*` stands for."""
    by_file = defaultdict(list)
    for word in sorted(having):
        by_file[sum(ord(letter) * factor for letter, factor in zip(word, (31, 1), strict=False)) % count].append(word)
    for number in range(count):
        yield data_file(f"words-{number}", [(word, _gaps(having[word])) for word in by_file[number]])


def _gaps(numbers: "array[int]") -> str:
    """As text, which the page need only parse for the words that are looked up."""
    steps = np.array(numbers)
    steps[1:] -= steps[:-1].copy()
    return str(steps.tolist()).replace(" ", "")
