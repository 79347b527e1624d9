"""Telling the books' words in other texts."""

import duckdb
import pytest

from tellshow_assets.warehouse.book_text import holding_book_text

PASSAGES = [
    "It wasn’t the rain that kept Zoé at the window of the old customs house all night.\n\nThe heron wept.",
    "Quillby ran! 1, 2, 3.",
    "It is not. It is not far, and it is not late, and it is not dark\nat all.",
    "春の夜に鷺が静かに泣いた。",
]
CASES = {
    "She says that IT WASN'T THE RAIN, that kept\nZoe at -- well.": True,
    "it wasnt the rain that kept zoe at": True,
    "annotate_it_wasn_t_the_rain_that_kept_zoe_at.csv": True,
    r"'the old customs\nhouse all night.\n\nThe heron' is no value": True,
    "the rain that kept Zoé at the": False,
    "window of the old customs house all night": True,
    "I like how the heron wept there": True,
    "the heron": False,
    "wept. Quillby": False,
    "quillby ran": True,
    "heron, quillby, ran, rain": False,
    "Why? It is not.": True,
    "so it is not used": False,
    "注：春の夜に鷺が静かに泣いた": True,
    "1, 2, 3": False,
    "": False,
    "' … \ud800": False,
}


@pytest.fixture
def db():
    with duckdb.connect() as db:
        yield db.execute("CREATE TABLE passages AS SELECT unnest(?) AS text", [PASSAGES])


def test_runs_and_whole_sentences_are_found_however_they_are_written(db):
    assert dict(zip(CASES, holding_book_text(db, list(CASES)), strict=True)) == CASES
    assert [holding_book_text(db, [text]) for text in CASES] == [[expected] for expected in CASES.values()]


def test_nothing_holds_nothing(db):
    assert holding_book_text(db, []) == []
    assert holding_book_text(db.execute("DELETE FROM passages"), PASSAGES) == [False] * len(PASSAGES)
