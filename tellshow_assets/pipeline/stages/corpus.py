"""The stages from a study's files to its passages."""

from pathlib import Path

import pandas as pd

from tellshow_assets.core.digests import digest, file_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.changes import HISTORY, Row, find_changes
from tellshow_assets.corpus.gutenberg import fetch_books
from tellshow_assets.corpus.library import Library, read_library
from tellshow_assets.corpus.passages import cut_books
from tellshow_assets.corpus.shelf import load_chapters
from tellshow_assets.corpus.tables import (
    BOOK_COPIES,
    BOOK_FILES,
    BOOK_METADATA,
    BOOKS,
    CHANGES,
    FETCHED,
    PASSAGES,
    REJECTED,
)
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, From, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import LEFT_OUT, rejected
from tellshow_assets.pipeline.study import Study

HAD_BOOKS = "had-books"


def corpus_stages(study: Study) -> list[Stage]:
    gutenberg = Stage(
        "gutenberg",
        "books",
        "Books fetched from a mirror of Project Gutenberg.",
        _fetch,
        writes=[FETCHED, REJECTED],
        sources=[sources.GUTENBERG],
        warnings={LEFT_OUT: "Every book was fetched."},
    )
    books = Stage(
        "books",
        "books",
        "The study's books with their metadata, each counted once, and the files that were left out.",
        _books,
        writes=[BOOKS, BOOK_FILES, BOOK_COPIES, BOOK_METADATA, REJECTED],
        reads=[FETCHED, From(REJECTED, ["gutenberg"])],
        sources=[sources.BOOKS, sources.METADATA, sources.ENCODING],
        warnings={LEFT_OUT: "Every file was read, and every row of the metadata is used."},
    )
    changes = Stage(
        "changes",
        "books",
        "What each refresh added, changed and removed.",
        _changes,
        writes=[CHANGES],
        reads=[BOOKS, BOOK_FILES],
        sources=[sources.RECORD],
    )
    passages = Stage(
        "passages",
        "books",
        "The books, cut into runs of whole paragraphs.",
        _passages,
        writes=[PASSAGES],
        reads=[BOOK_FILES],
        sources=[sources.PASSAGE_WORDS],
    )
    return [*([gutenberg] if _fetches(study) else []), books, changes, passages]


def _fetches(study: Study) -> bool:
    return bool(study.settings.corpus.gutenberg or study.settings.corpus.gutenberg_query)


def has_books(study: Study) -> bool:
    """Whether the study has books, or had some and should say that they are gone."""
    return _fetches(study) or bool(sources.BOOKS.files(study)) or (study.private / HAD_BOOKS).exists()


def _fetch(inputs: Inputs) -> Built:
    corpus, folder = inputs.settings.corpus, inputs.private / "gutenberg"
    ids, queries = corpus.gutenberg, corpus.gutenberg_query
    fetched = fetch_books(ids, queries, folder=folder, mirror=corpus.mirror, recheck=inputs.recheck)
    files = [(name, file_digest(folder / name)) for name in fetched.files]
    notes = [f"{problem.file}: {problem.reason}" for problem in fetched.problems[:3]]
    rows = {FETCHED: files, REJECTED: rejected("file", fetched.problems)}
    return Built(rows, notes, {LEFT_OUT: fetched.problems}, settled=False)


def _books(inputs: Inputs) -> Built:
    _require_books_folder(inputs.folder / "books", inputs.private / HAD_BOOKS)
    fetched = {name: inputs.private / "gutenberg" / name for name in inputs.read(FETCHED)["file"]}
    files, tables = {**fetched, **inputs.files[sources.BOOKS]}, list(inputs.files[sources.METADATA].values())
    library = read_library(files, tables, inputs.settings.corpus.encoding, inputs.cache, _history(inputs))
    unused = [problem for kind, problem in library.left_out if kind in {"file", "row"}]
    if not library.books:
        causes = [f"{problem.file}: {problem.reason}" for kind, problem in library.left_out if kind == "file"]
        causes += [f"{row.file}: {row.reason}" for row in inputs.read(REJECTED).itertuples()]
        advice = " ".join(causes[:3]) or f"Put text, EPUB, Word or PDF files in {inputs.folder / 'books'}."
        raise StudyError(f"The study has no book that can be read. {advice}")
    return Built(
        {
            BOOKS: [
                vars(book.metadata)
                | {"book_id": book.book_id, "file": next(iter(book.volumes)), "title": book.title}
                | {"words": sum(entry.words for entry in book.volumes.values())}
                for book in library.books
            ],
            BOOK_FILES: [
                (book.book_id, volume, file, entry.digest)
                for book in library.books
                for volume, (file, entry) in enumerate(book.volumes.items(), start=1)
            ],
            BOOK_COPIES: _other_files(library),
            BOOK_METADATA: [(book.book_id, *cell) for book in library.books for cell in book.metadata.further.items()],
            REJECTED: [row for kind, problem in library.left_out for row in rejected(kind, [problem])],
        },
        faults={LEFT_OUT: unused},
    )


def _other_files(library: Library) -> list[tuple[str, str, int | None]]:
    book_of = {file: book.book_id for book in library.books for file in (*book.volumes, *book.copies)}
    copies = [(book.book_id, file, None) for book in library.books for file in book.copies]
    return [*copies, *((book_of[now], file, place) for place, (file, now) in enumerate(library.former.items()))]


def _require_books_folder(folder: Path, mark: Path) -> None:
    """A drive that isn't mounted must not look like a library without books."""
    if folder.is_dir():
        mark.unlink(missing_ok=True)
        if any(folder.iterdir()):
            mark.touch()
    elif mark.exists():
        raise StudyError(
            f"{folder} has gone missing, so the last results stay. Restore it or, if the study is to go on "
            "without those books, make an empty folder of that name."
        )


def _history(inputs: Inputs) -> list[Row]:
    return sorted(inputs.record.all(HISTORY).values(), key=lambda change: change["refreshed_at"])


def _changes(inputs: Inputs) -> Built:
    files = inputs.sql("SELECT f.file, title, digest FROM book_files f JOIN books USING (book_id) ORDER BY 1")
    for change in find_changes(_history(inputs), files.to_dict("records")):
        inputs.record.put(HISTORY, digest(change), change)
    history = _history(inputs)
    return Built({CHANGES: history}, preview=pd.DataFrame(history[::-1][:20], columns=CHANGES.names[:-1]))


def _passages(inputs: Inputs) -> Built:
    volumes = inputs.read(BOOK_FILES).groupby("book_id")["digest"]
    books = (
        (str(book_id), [chapter for each in digests for chapter in load_chapters(each, inputs.cache)])
        for book_id, digests in volumes
    )
    return Built({PASSAGES: cut_books(books, inputs.settings.corpus.passage_words)})
