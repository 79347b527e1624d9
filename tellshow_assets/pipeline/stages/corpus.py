"""The stages from a study's files to its sample of passages."""

import math
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import pandas as pd

from tellshow_assets.core.digests import file_digest, file_stamps
from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.changes import find_changes
from tellshow_assets.corpus.gutenberg import fetch_books
from tellshow_assets.corpus.library import read_library
from tellshow_assets.corpus.passages import cut_books
from tellshow_assets.corpus.sample import draw_sample
from tellshow_assets.corpus.shelf import book_files, load_chapters, metadata_files
from tellshow_assets.corpus.tables import (
    BOOK_COPIES,
    BOOK_FILES,
    BOOK_METADATA,
    BOOKS,
    CHANGES,
    FETCHED,
    PASSAGES,
    REJECTED,
    SAMPLED_PASSAGES,
)
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.study import Study
from tellshow_assets.sheets import Problem


def corpus_stages(study: Study) -> list[Stage]:
    corpus = study.settings.corpus
    fetches = bool(corpus.gutenberg or corpus.gutenberg_query)
    gutenberg = Stage(
        "gutenberg",
        "corpus",
        "Books fetched from a mirror of Project Gutenberg.",
        (FETCHED, REJECTED),
        partial(_fetch, study),
        lambda: (corpus.gutenberg, corpus.gutenberg_query, corpus.mirror),
    )
    books = Stage(
        "books",
        "corpus",
        "The study's books with their metadata, each counted once, and the files that were left out.",
        (BOOKS, BOOK_FILES, BOOK_COPIES, BOOK_METADATA, REJECTED),
        partial(_books, study),
        lambda: (corpus.encoding, file_stamps([*_files(study).values(), *_tables(study)])),
        needs=("gutenberg",) if fetches else (),
    )
    changes = Stage(
        "changes",
        "corpus",
        "What each refresh added, changed and removed.",
        (CHANGES,),
        _changes,
        tuple,
        ("books",),
    )
    passages = Stage(
        "passages",
        "corpus",
        f"The books, cut into whole paragraphs of up to {corpus.passage_words} words.",
        (PASSAGES,),
        partial(_passages, corpus.passage_words),
        lambda: corpus.passage_words,
        needs=("books",),
    )
    return [*([gutenberg] if fetches else []), books, changes, passages]


def sample_stage(study: Study, labels: tuple[str, ...]) -> Stage:
    """`labels` names the stages that make and label quote passages, if the study has any."""
    return Stage(
        "sampled_passages",
        "labels" if labels else "corpus",
        "The passages to retell and model: some of every book, and all that are labelled.",
        (SAMPLED_PASSAGES,),
        partial(_sample, study),
        lambda: (study.settings.corpus.sample, study.settings.topics.place_only),
        needs=("books", "passages", *labels),
    )


def has_books(study: Study) -> bool:
    """Whether the study has books, or had some and should say that they are gone."""
    corpus = study.settings.corpus
    return bool(corpus.gutenberg or corpus.gutenberg_query or _files(study) or _had_books(study).exists())


# What a stage needs in order to call `load_passages`.
SAMPLE = ("books", "passages", "sampled_passages")


def load_passages(run: Run, *, sampled: bool = True) -> pd.DataFrame:
    """Passages with their book's file and language, in an order that no renaming of a file changes."""
    return run.working.query(f"""
        SELECT passage_id, book_id, kind, file, language, place, p.words, text,
            book_id NOT IN (
                SELECT book_id FROM sampled_passages JOIN passages USING (passage_id) WHERE NOT fitted) AS fitted
        FROM passages p JOIN books USING (book_id) {"SEMI JOIN sampled_passages USING (passage_id)" if sampled else ""}
        ORDER BY passage_id""")


def load_book_names(run: Run) -> pd.DataFrame:
    """The book_id and title for each file by which a user may name a book: its volumes and its copies."""
    return run.working.query("""SELECT book_id, title, f.file FROM books
        JOIN (SELECT book_id, file FROM book_files UNION SELECT book_id, file FROM book_copies) f USING (book_id)""")


def rejected(kind: str, problems: Iterable[Problem]) -> list[tuple[str, str, int | None, str]]:
    return [(kind, problem.file, problem.line, problem.reason) for problem in problems]


def _tables(study: Study) -> list[Path]:
    return metadata_files(study.folder, study.settings.corpus.metadata)


def _files(study: Study) -> dict[str, Path]:
    return book_files(study.folder, [*_tables(study), *study.named_files])


def _fetch(study: Study, run: Run) -> Built:
    corpus, folder = study.settings.corpus, study.private / "gutenberg"
    ids, queries = corpus.gutenberg, corpus.gutenberg_query
    fetched = fetch_books(ids, queries, folder=folder, mirror=corpus.mirror, recheck=run.recheck)
    files = [(name, file_digest(folder / name)) for name in fetched.files]
    notes = [f"{problem.file}: {problem.reason}" for problem in fetched.problems[:3]]
    return Built({FETCHED: files, REJECTED: rejected("file", fetched.problems)}, notes, settled=False)


def _books(study: Study, run: Run) -> Built:
    _require_books_folder(study)
    files = _files(study)
    if "gutenberg" in run.stages:
        names = run.working.read(FETCHED, "gutenberg")["file"]
        files = {name: study.private / "gutenberg" / name for name in names} | files
    library = read_library(files, _tables(study), study.settings.corpus.encoding, run.cache)
    if not library.books:
        causes = [f"{problem.file}: {problem.reason}" for kind, problem in library.left_out if kind == "file"]
        causes += run.records["gutenberg"].notes if "gutenberg" in run.stages else []
        advice = " ".join(causes[:3]) or f"Put text, EPUB, Word or PDF files in {study.folder / 'books'}."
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
            BOOK_COPIES: [(book.book_id, file) for book in library.books for file in book.copies],
            BOOK_METADATA: [(book.book_id, *cell) for book in library.books for cell in book.metadata.further.items()],
            REJECTED: [row for kind, problem in library.left_out for row in rejected(kind, [problem])],
        }
    )


def _had_books(study: Study) -> Path:
    return study.private / "had-books"


def _require_books_folder(study: Study) -> None:
    """A drive that isn't mounted must not look like a library without books."""
    folder = study.folder / "books"
    if folder.is_dir():
        _had_books(study).unlink(missing_ok=True)
        if any(folder.iterdir()):
            _had_books(study).touch()
    elif _had_books(study).exists():
        raise StudyError(
            f"{folder} has gone missing, so the last results stay. Restore it or, if the study is to go on "
            "without those books, make an empty folder of that name."
        )


def _changes(run: Run) -> Built:
    files = run.working.query("SELECT f.file, title, digest FROM book_files f JOIN books USING (book_id) ORDER BY 1")
    # History can't be rebuilt, so it lives in the cache, which outlasts upgrades and the working database.
    history = run.cache.get("history", "changes") or []
    history += find_changes(history, files.to_dict("records"))
    run.cache.put("history", "changes", history)
    return Built({CHANGES: history}, preview=pd.DataFrame(history[::-1][:20], columns=CHANGES.names[:-1]))


def _passages(limit: int, run: Run) -> Built:
    volumes = run.working.read(BOOK_FILES, "books").groupby("book_id")["digest"]
    books = (
        (str(book_id), [chapter for digest in digests for chapter in load_chapters(digest, run.cache)])
        for book_id, digests in volumes
    )
    return Built({PASSAGES: cut_books(books, limit)})


def _sample(study: Study, run: Run) -> Built:
    passages = run.working.query("""
        SELECT passage_id, book_id, kind, words,
            passage_id IN (SELECT passage_id FROM passage_themes WHERE theme IS NOT NULL) AS labelled
        FROM passages ORDER BY passage_id""")
    patterns, books = study.settings.topics.place_only, set(passages["book_id"])
    names = load_book_names(run)[["book_id", "file"]].to_numpy()
    placed = {book for book, file in names if any(fnmatch(file.lower(), pattern.lower()) for pattern in patterns)}
    passages["fitted"] = ~passages["book_id"].isin(placed)
    chunks, labelled = passages[passages["kind"] == "chunk"], passages[passages["labelled"]]
    size = study.settings.corpus.sample
    size = size if isinstance(size, int) else len(chunks) if size == "all" else labelled["fitted"].sum()
    # Books that are only placed get as many passages each as the others, and take none from them.
    more = math.ceil(size / max(len(books - placed), 1) * len(placed))
    sample = pd.concat([draw_sample(chunks[chunks["fitted"]], size), draw_sample(chunks[~chunks["fitted"]], more)])
    missed = len(books) - sample["book_id"].nunique() if size else 0
    notes = [f"{missed:,} books have no passage in the sample. Raise `sample` to include them."] if missed else []
    notes += ["No book's file fits `place_only`, so all books are fitted."] if patterns and not placed else []
    return Built({SAMPLED_PASSAGES: pd.concat([sample, labelled])}, notes)
