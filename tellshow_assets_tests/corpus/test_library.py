"""From a folder to its books."""

import os
import shutil
from contextlib import closing

import pytest

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import files_under
from tellshow_assets.corpus.changes import find_changes
from tellshow_assets.corpus.library import read_library
from tellshow_assets.corpus.shelf import book_files, load_chapters, metadata_files
from tellshow_assets.corpus.tables import PASSAGES
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stages.corpus import corpus_stages
from tellshow_assets.pipeline.stages.loading import BOOK_NAMES, load_book_names
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.validation.annotations.items import Items
from tellshow_assets_tests.studies import STORIES


def test_copies_tables_litter_and_strays(tmp_path):
    books = tmp_path / "books"
    (books / "more").mkdir(parents=True)
    for name in ("a.txt", "more/the copy.txt", "~$a.txt", "b.txt.part", ".hidden.txt"):
        shutil.copy(STORIES[0], books / name)
    (books / "cover.jpg").write_bytes(b"picture")
    (books / "extracts.csv").write_text("book,text\nSea,The tide came in.\nSea,It went out again.\n")
    (tmp_path / "metadata.csv").write_text("file,year\nthe copy,1901\na,\ngone,1902\n")
    tables = metadata_files(tmp_path, None)
    with closing(Cache(tmp_path / ".tellshow" / "cache.sqlite")) as cache:
        library = read_library(book_files(tmp_path, tables), tables, None, cache)
        (chapter,) = load_chapters(library.books[1].volumes["extracts.csv/Sea"].digest, cache)
    assert [(book.book_id, book.metadata.year) for book in library.books] == [("a", 1901), ("extracts.csv/Sea", None)]
    assert chapter.ready_made
    assert [(kind, problem.file) for kind, problem in library.left_out] == [
        ("file", "cover.jpg"),
        ("file", "more/the copy.txt"),
        ("row", "metadata.csv"),
        ("metadata", "extracts.csv/Sea"),
    ]


def test_a_book_that_comes_back_is_added_again():
    book, history = {"file": "a.txt", "title": "A", "digest": "1"}, []
    for files in ([book], [book], [], [], [book], [book | {"digest": "2"}]):
        history += find_changes(history, files)
    assert [row["change"] for row in history] == ["added", "removed", "added", "changed"]


@pytest.mark.parametrize(
    ("copy", "listed", "book_id"),
    [("story, annotated", False, "story"), ("new", True, "story"), ("new", False, "new")],
)
def test_a_book_answers_to_its_old_name_when_a_longer_copy_is_added(tmp_path, copy, listed, book_id):
    shutil.copy(STORIES[0], tmp_path / "story.txt")
    (tmp_path / f"{copy}.txt").write_bytes(STORIES[0].read_bytes() + b"\n\nAnd that was all that she ever said.")
    if listed:
        (tmp_path / "metadata.csv").write_text("file,year\nstory,1901\n")
    study = load_study(tmp_path)
    with Run(study, Graph(corpus_stages(study)), ["books"]) as run:
        run.refresh_all()
        inputs = run.reading(*BOOK_NAMES, PASSAGES)
        assert inputs.sql("SELECT book_id, file FROM books").to_numpy().tolist() == [[book_id, f"{copy}.txt"]]
        items = Items(load_book_names(inputs), inputs.read(PASSAGES), moved={})
        assert items.find_all(["story", copy]) == [book_id, book_id]


def test_links_to_folders_are_followed_but_not_round_and_round(tmp_path):
    books, elsewhere = tmp_path / "books", tmp_path / "elsewhere"
    for folder in (books, elsewhere):
        folder.mkdir()
        (folder / "a.txt").touch()
        (folder / "back").symlink_to(books)
    (books / "more").symlink_to(elsewhere)
    assert list(files_under(books)) == ["a.txt", "more/a.txt"]


def test_a_folder_that_cannot_be_read_is_not_passed_over(tmp_path, monkeypatch):
    (tmp_path / "closed").mkdir()
    scandir = os.scandir

    def as_a_user(path):  # since root may read any folder
        if path == str(tmp_path / "closed"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", as_a_user)
    with pytest.raises(StudyError, match="closed can't be read"):
        files_under(tmp_path)
