"""A user's own format."""

import runpy
import shutil
from contextlib import closing
from functools import partial

import pytest

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus import formats, shelf
from tellshow_assets.corpus.formats import read_book, register_format, registered_code
from tellshow_assets_tests.studies import STORIES


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    monkeypatch.setattr(formats, "_READERS", dict(formats._READERS))


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "story.BACK"
    path.write_bytes(STORIES[0].read_bytes()[::-1])
    return path


@pytest.fixture
def read_files(tmp_path):
    with closing(Cache(tmp_path / "cache.sqlite")) as cache:
        yield lambda *paths: shelf.read_files({path.name: path for path in paths}, None, cache)


def backwards(raw):
    return raw[::-1].decode()


def test_its_text_is_read_like_a_text_file(book):
    assert registered_code() == {}
    register_format("Back", backwards)
    assert read_book(book) == read_book(STORIES[0])
    assert list(registered_code()) == [".back"]


def test_it_is_read_beside_files_that_go_to_workers(book, read_files, monkeypatch):
    monkeypatch.setattr(shelf, "_WORKERS_FROM", 0)
    register_format(".back", backwards)
    entries, problems = read_files(book, *STORIES[:2])
    assert not problems
    assert entries[book.name] == entries[STORIES[0].name]


def test_a_file_is_read_again_once_its_reader_has_changed(book, read_files, tmp_path):
    assert "is not read" in read_files(book)[1][0].reason
    for title in ("First", "Second"):
        script = tmp_path / f"{title}.py"
        script.write_text(f"def read(raw):\n    return 'Title: {title}\\n\\nIt was a long night, and we slept.'\n")
        register_format(".back", runpy.run_path(str(script))["read"])
        assert read_files(book)[0][book.name].document.title == title


def test_it_takes_the_place_of_a_table_of_passages(book, read_files):
    register_format(".csv", backwards)
    assert list(read_files(shutil.copy(book, book.with_suffix(".csv")))[0]) == ["story.csv"]


@pytest.mark.parametrize(
    ("read", "reason"),
    [(lambda raw: raw, "gave bytes"), (lambda raw: "", "no story text"), (lambda raw: {}["body"], "'body'")],
)
def test_a_reader_that_fails_rejects_the_file(book, read, reason):
    register_format(".back", read)
    with pytest.raises(UnreadableError, match=reason):
        read_book(book)


def test_what_could_never_work_is_refused_at_once():
    with pytest.raises(ValueError, match="not a suffix"):
        register_format(".fb2.zip", backwards)
    with pytest.raises(TypeError, match="must be a function"):
        register_format(".back", partial(backwards))
