"""Fetching from a mirror on this machine."""

from functools import partial
from types import SimpleNamespace

import pytest
import requests

from tellshow_assets.core import web
from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.gutenberg import CLASSICS, fetch_books
from tellshow_assets.corpus.gutenberg import fetch as fetch_module
from tellshow_assets.corpus.settings import GutenbergQuery as Query
from tellshow_assets_tests.corpus.gutenberg.loopback import CATALOGUE, LoopbackMirror, ebook

BOOK = "/cache/epub/11/pg11.txt"


@pytest.fixture
def mirror():
    with LoopbackMirror() as mirror:
        mirror.add(11, Authors="Brontë, Anne, 1820-1849", Subjects="Governesses -- Fiction; England")
        mirror.add(23, Authors="Brontë, Emily; Doe, Anne", Bookshelves="Gothic Fiction; Movie Books")
        mirror.add(5, title="Two\nlines", Authors="Roe, Jo; Brontë, Anne [Translator]", Language="de; fr")
        mirror.add(7, Authors="Brontë, Anne", Type="Sound")
        yield mirror


@pytest.fixture
def fetch(mirror, tmp_path):
    return partial(fetch_books, folder=tmp_path, mirror=mirror.url)


def test_books_are_fetched_once(fetch, mirror, tmp_path):
    assert fetch([23, 11, 11]).files == ["pg11.txt", "pg23.txt"]
    assert (tmp_path / "pg11.txt").read_bytes() == mirror.files[BOOK]
    assert fetch([11]).files == ["pg11.txt"]
    assert [headers["User-Agent"].split()[0] for _, headers in mirror.log] == ["tellshow"] * 2


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_a_recheck_downloads_only_what_changed(fetch, mirror, tmp_path, validator):
    mirror.validator = validator
    fetch([11, 23])
    mirror.add(23, "Corrected.")
    assert fetch([11, 23], recheck=True).problems == []
    assert mirror.statuses[2:] == [304, 200]
    assert b"Corrected." in (tmp_path / "pg23.txt").read_bytes()


def test_a_deleted_copy_is_fetched_again(fetch, tmp_path):
    fetch([11])
    (tmp_path / "pg11.txt").unlink()
    assert fetch([11]).files == ["pg11.txt"]


def test_a_mirror_of_the_main_collection(fetch, mirror):
    mirror.files = {"/1/3/4/1342/1342-0.txt": ebook(1342, "A."), "/0/5/5.txt": ebook(5, "B.")}
    assert fetch([1342, 5]).files == ["pg5.txt", "pg1342.txt"]
    mirror.statuses.clear()
    fetch([1342, 5], recheck=True)
    assert mirror.statuses == [304, 304]


def test_missing_books_do_not_stop_the_others(fetch):
    fetched = fetch([1, 2, 3, 4, 11])
    assert fetched.files == ["pg11.txt"]
    assert [problem.file for problem in fetched.problems] == ["pg1.txt", "pg2.txt", "pg3.txt", "pg4.txt"]


@pytest.mark.parametrize(
    ("fault", "body"),
    [
        *((fault, ebook(11, "New. " * 200)) for fault in ("cut", "cut unseen", 404, 500)),
        (None, b"<!DOCTYPE html><title>Project Gutenberg is busy</title>"),
        (None, b"Service unavailable"),
        (None, b""),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_download_never_replaces_a_good_copy(fetch, mirror, tmp_path, fault, body):
    fetch([11])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    mirror.fault, mirror.files[BOOK] = fault, body
    fetched = fetch([11], recheck=True)
    assert fetched.files == ["pg11.txt"]
    assert "cached copy" in fetched.problems[0].reason
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("fault", "asked"), [("silent", 1), (429, 1), (503, 1), (500, 3)])
def test_a_mirror_that_is_down_is_soon_left_alone(fetch, mirror, fault, asked):
    queries = [Query(author="Brontë")]
    fetch([], queries)
    mirror.fault, mirror.log = fault, []
    fetched = fetch([90, 91], queries, recheck=True, timeout=0.3)
    assert fetched.files == ["pg11.txt", "pg23.txt"]
    assert [problem.file for problem in fetched.problems] == ["pg90.txt", "pg91.txt", "pg_catalog.csv"]
    assert len(mirror.log) == asked


def test_requests_are_spaced(fetch, monkeypatch):
    waits = []
    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=waits.append, monotonic=lambda: 100))
    fetch([5, 11, 23], pause=2)
    assert waits == [0, 2, 2]


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        (Query(author="anne bronte"), [11]),
        (Query(author="Brontë", limit=1), [11]),
        (Query(subject="governesses"), [11]),
        (Query(bookshelf="Gothic Fiction", language="English"), [23]),
        (Query(language="fr"), [5]),
        (Query(author="Bron"), []),
    ],
)
def test_queries(fetch, mirror, query, numbers):
    fetched = fetch([], [query])
    assert fetched.files == [f"pg{number}.txt" for number in numbers]
    assert bool(fetched.problems) == (not numbers)
    assert fetch([], [query]) == fetched
    assert len(mirror.log) == 1 + len(numbers)


def test_a_loose_query_is_cut_and_says_so(fetch, monkeypatch):
    monkeypatch.setattr(fetch_module, "DEFAULT_LIMIT", 2)
    fetched = fetch([], [Query()])
    assert fetched.files == ["pg5.txt", "pg11.txt"]
    assert "set `limit`" in fetched.problems[0].reason


def test_without_a_catalogue_numbered_books_still_come(fetch, mirror):
    mirror.files[CATALOGUE] = b"<html>Moved</html>\n"
    fetched = fetch([23], [Query(author="Brontë")])
    assert (fetched.files, fetched.problems[0].file) == (["pg23.txt"], "pg_catalog.csv")


@pytest.mark.parametrize("url", ["https://www.gutenberg.org", "mirror", "ftp://127.0.0.1"])
def test_an_unfit_address_is_refused(tmp_path, monkeypatch, url):
    monkeypatch.delattr(requests.Session, "send")  # nothing can leave, even if the check fails
    with pytest.raises(StudyError, match="mirror"):
        fetch_books([], folder=tmp_path, mirror=url)


def test_the_classics_are_distinct():
    assert len({book.id for book in CLASSICS}) == len({book.title for book in CLASSICS}) == len(CLASSICS)
