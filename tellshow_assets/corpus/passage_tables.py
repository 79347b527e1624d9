"""Tables of ready-made passages, read as one document for each book in them."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.document import Chapter, Document
from tellshow_assets.corpus.metadata.columns import FIELDS, FILE, field_columns, read_fields
from tellshow_assets.sheets import Problem, Row, Sheet, read_sheet
from tellshow_assets.sheets.sheet import name_key

TEXT = ("text", "passage text", "passage", "paragraph", "excerpt", "content", "chunk", "body", "texte")
BOOK = ("book id", "book", "novel", *FILE)
CHAPTER = ("chapter title", "chapter", "Kapitel", "chapitre")
DESCRIBED = ("title", "author", "year", "language")
EXPECTED = (*TEXT, *BOOK, *CHAPTER, *(name for field in DESCRIBED for name in FIELDS[field]))


def read_passage_table(path: Path, *, encoding: str | None = None) -> tuple[dict[str, Document], list[Problem]]:
    """The books in a table, each under a name that is unique in it, and what was left out.

    Each row becomes one ready-made paragraph, in the table's order. A table that names no books is one book.
    """
    sheet = read_sheet(path, expect=EXPECTED, encoding=encoding)
    text = sheet.column(*TEXT)
    if text is None:
        raise UnreadableError(
            f"{sheet.name} has no column of passages, only {', '.join(sheet.columns)}. Name that column "
            "`text`, or move the table out of the books folder if it holds no passages."
        )
    if not any(row.cells[text] for row in sheet.rows):
        raise UnreadableError(f"{sheet.name} has nothing under `{text}`. Put one passage in each row.")
    problems: list[Problem] = []
    books = _rows_by_book(sheet, text, problems)
    documents = {name: _document(sheet, name, rows, text, problems) for name, rows in books.items()}
    return documents, sorted(problems, key=lambda problem: problem.line or 0)


def _rows_by_book(sheet: Sheet, text: str, problems: list[Problem]) -> dict[str, list[Row]]:
    book = sheet.column(*BOOK, *FIELDS["title"])
    if not any(row.get(book) for row in sheet.rows):
        book = None
    books: dict[str, list[Row]] = defaultdict(list)
    for row in sheet.rows:
        if not row.cells[text]:
            problems.append(Problem(sheet.name, row.line, f"This row has no passage. Fill in its `{text}`."))
        elif book and not row.cells[book]:
            problems.append(Problem(sheet.name, row.line, f"This row names no book. Fill in its `{book}`."))
        else:
            books[_one_line(row.get(book) or "").casefold().rstrip(".")].append(row)
    author = sheet.column(*FIELDS["author"])
    named: dict[str, list[Row]] = {}
    for rows in books.values():
        named |= _apart_by_author(_one_line(rows[0].get(book) or Path(sheet.name).stem), rows, author)
    return named


def _apart_by_author(name: str, rows: list[Row], author: str | None) -> dict[str, list[Row]]:
    """Two authors' `Poems` are two books."""
    authors: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        authors[name_key(row.get(author) or "")].append(row)
    if len(authors.keys() - {""}) <= 1:
        return {name: rows}
    return {f"{name} ({_one_line(own[0].get(author) or 'no author')})": own for own in authors.values()}


def _document(sheet: Sheet, name: str, rows: list[Row], text: str, problems: list[Problem]) -> Document:
    chapter = sheet.column(*CHAPTER)
    chapters = [
        Chapter(title and _one_line(title), [_one_line(row.cells[text] or "") for row in run], ready_made=True)
        for title, run in groupby(rows, key=lambda row: row.get(chapter))
    ]
    fields: dict[str, Any] = {"title": name} | _fields(sheet, rows, problems)
    return Document(chapters, identifier=name, **fields)


def _fields(sheet: Sheet, rows: list[Row], problems: list[Problem]) -> dict[str, str | int]:
    """What the rows say of their book. A year or language on which they differ stays unknown."""
    columns = {field: column for field, column in field_columns(sheet).items() if field in DESCRIBED}
    # A book's rows mostly repeat the same cells, which are read and reported once.
    distinct = {tuple(map(row.get, columns.values())): row for row in reversed(rows)}
    fields: dict[str, str | int] = {}
    disputed = set()
    for row in sorted(distinct.values(), key=lambda row: row.line):
        values, unread = read_fields(sheet, row, columns)
        problems += unread
        for field, value in values.items():
            if fields.setdefault(field, value) != value and field in ("year", "language"):
                disputed.add(field)
                reason = f"This book's {field} is {value} here but {fields[field]} above, so neither is used."
                problems.append(Problem(sheet.name, row.line, f"{reason} Correct one of them."))
    return {field: value for field, value in fields.items() if field not in disputed}


def _one_line(text: str) -> str:
    return " ".join(text.split())
