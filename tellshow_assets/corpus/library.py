"""From a study's files to its books: read, described by the user's tables, and each counted once."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.changes import Row, former_names
from tellshow_assets.corpus.metadata.columns import EXPECTED_COLUMNS
from tellshow_assets.corpus.metadata.join import Metadata, join_metadata
from tellshow_assets.corpus.shelf import Entry, read_files
from tellshow_assets.corpus.works.find import find_works
from tellshow_assets.sheets import Problem, read_sheet


@dataclass(frozen=True)
class Book:
    book_id: str
    title: str
    metadata: Metadata
    volumes: dict[str, Entry]  # by file, in order
    copies: list[str]  # the files that were left out for these


@dataclass(frozen=True)
class Library:
    books: list[Book]
    left_out: list[tuple[str, Problem]]  # each with its kind in `rejected`
    former: dict[str, str]  # today's file for each that has been renamed


def read_library(
    files: Mapping[str, Path], tables: list[Path], encoding: str | None, cache: Cache, history: Sequence[Row] = ()
) -> Library:
    for path in tables:
        if not path.is_file():
            raise StudyError(f"The metadata table {path} is not there. Check `metadata` in study.toml.")
    sheets = [read_sheet(path, expect=EXPECTED_COLUMNS, encoding=encoding) for path in tables]
    entries, unread = read_files(files, encoding, cache)
    former = former_names(history, {file: entry.digest for file, entry in entries.items()})
    described, unjoined = join_metadata(sheets, {file: entry.document for file, entry in entries.items()}, former)
    found = find_works(described, {file: entry.sketch for file, entry in entries.items()})
    copies = defaultdict(list)
    for copy, kept in sorted(found.copies.items()):
        copies[kept].append(copy)
    names = [_naming_file([work.files[0], *copies[work.files[0]]], described) for work in found.works]
    ids = _book_ids(names, files)
    books = [
        Book(
            book_id,
            work.metadata.title or PurePosixPath(book_id).name,
            work.metadata,
            {file: entries[file] for file in work.files},
            [copy for file in work.files for copy in copies[file]],
        )
        for book_id, work in sorted(zip(ids, found.works, strict=True), key=lambda pair: pair[0])
    ]
    left_out = [("row" if problem.line else "file", problem) for problem in [*unread, *found.problems]]
    left_out += [("row" if problem.line else "metadata", problem) for problem in unjoined]
    # Judged by work, since a row may name any of its copies or volumes.
    unlisted = "No row of a metadata table names this book. It is used with what its file says of itself."
    left_out += [
        ("metadata", Problem(work.files[0], None, unlisted))
        for work in found.works
        if sheets and not work.metadata.listed
    ]
    left_out += [
        ("part", Problem(file, None, reason))
        for book in books
        for file, entry in book.volumes.items()
        for reason in entry.document.left_out
    ]
    return Library(books, left_out, former)


def _naming_file(copies: list[str], described: Mapping[str, Metadata]) -> str:
    """The copy that gives a book its id. It needn't be the one that is read, so that a longer one can be added."""
    return min(copies, key=lambda file: (not described[file].listed, len(PurePosixPath(file).stem), file))


def _book_ids(names: list[str], files: Mapping[str, Path]) -> list[str]:
    """A file's path without its ending, or with it where two books would otherwise share an id."""
    stems = [str(PurePosixPath(name).with_suffix("")) if name in files else name for name in names]
    counts = Counter([*stems, *(name for name, stem in zip(names, stems, strict=True) if name != stem)])
    return [stem if counts[stem] == 1 else name for name, stem in zip(names, stems, strict=True)]
