"""From a folder to its books."""

import shutil
from contextlib import closing

from tellshow_assets.corpus.changes import find_changes
from tellshow_assets.corpus.library import read_library
from tellshow_assets.corpus.shelf import book_files, load_chapters, metadata_files
from tellshow_assets.warehouse.cache import Cache
from tellshow_assets_tests.studies import STORIES


def test_copies_tables_litter_and_strays(tmp_path):
    books = tmp_path / "books"
    (books / "more").mkdir(parents=True)
    for name in ("a.txt", "more/the copy.txt", "~$a.txt", "b.txt.part", ".hidden.txt"):
        shutil.copy(STORIES[0], books / name)
    (books / "cover.jpg").write_bytes(b"picture")
    (books / "extracts.csv").write_text("book,text\nSea,The tide came in.\nSea,It went out again.\n")
    (tmp_path / "metadata.csv").write_text("file,year\nthe copy,1901\ngone,1902\n")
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
