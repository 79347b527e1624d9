"""Join the rows of the user's tables to the book files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tellshow_assets.corpus.document import Document
from tellshow_assets.corpus.metadata.columns import CATALOGUE_ID, FILE, OTHER_ID, field_columns, read_fields
from tellshow_assets.corpus.metadata.partners import FileIndex, in_one_folder
from tellshow_assets.sheets import Problem, Row, Sheet
from tellshow_assets.sheets.sheet import name_key


@dataclass(frozen=True)
class Metadata:
    """What is known of one file or work. What isn't known is None."""

    title: str | None = None
    author: str | None = None
    year: int | None = None  # of first publication
    language: str | None = None  # ISO 639-1
    work: str | None = None  # the novel of which the user says that this is a volume
    volume: int | None = None
    further: dict[str, str] = field(default_factory=dict)  # the table's other columns, to group by
    listed: bool = False  # whether a row of the user's tables describes it


class Entry(NamedTuple):
    """What one row says of a book."""

    table: str
    line: int
    fields: Mapping[str, Any]
    further: Mapping[str, str]


def join_metadata(
    sheets: Sequence[Sheet], documents: Mapping[str, Document], former: Mapping[str, str] | None = None
) -> tuple[dict[str, Metadata], list[Problem]]:
    """The metadata of each file of `documents`, by its path in the books folder, and what couldn't be joined or read.

    No chapter is looked at, so the documents can come without their text. A row may name a `former` path.
    """
    index = FileIndex({file: document.identifier for file, document in documents.items()}, former)
    entries: dict[str, list[Entry]] = defaultdict(list)
    problems: list[Problem] = []
    spellings: dict[str, str] = {}
    for sheet in sheets:
        for file, entry in _entries(sheet, index, spellings, problems):
            entries[file].append(entry)
    books = {file: _describe(file, documents[file], entries[file], problems) for file in sorted(documents)}
    return books, list(dict.fromkeys(problems))


def _entries(
    sheet: Sheet, index: FileIndex, spellings: dict[str, str], problems: list[Problem]
) -> Iterator[tuple[str, Entry]]:
    """Each row with each file that it names. `spellings` makes one column of `Genre` and `genre`."""
    keys = _key_columns(sheet, index)
    if not keys:
        reason = "No column says which book a row is about. Add one named `file`, with the books' file names."
        problems.append(Problem(sheet.name, None, reason))
        return
    columns = field_columns(sheet)
    others = [column for column in sheet.columns if column not in (*keys, *columns.values())]
    names = {column: spellings.setdefault(name_key(column), column) for column in others}
    for row in sheet.rows:
        try:
            files = _partners(row, keys, index)
        except LookupError as error:
            problems.append(Problem(sheet.name, row.line, str(error)))
            continue
        fields, unread = read_fields(sheet, row, columns)
        problems += unread
        further = {name: cell for column, name in names.items() if (cell := row.cells[column])}
        yield from ((file, Entry(sheet.name, row.line, fields, further)) for file in files)


def _key_columns(sheet: Sheet, index: FileIndex) -> list[str]:
    """The columns that say which book a row is about, the surest first."""
    file, catalogue_id, other_id = sheet.column(*FILE), sheet.column(*CATALOGUE_ID), sheet.column(*OTHER_ID)
    # Beside those, an id that is a plain number counts the rows, and would fit Gutenberg's numbers by chance.
    if (file or catalogue_id) and all((row.get(other_id) or "0").isdigit() for row in sheet.rows):
        other_id = None
    if keys := [column for column in (file, catalogue_id, other_id) if column]:
        return keys
    # Under any other header, it is the first column that holds a book's file name.
    fitting = (column for column in sheet.columns if any(index.named(row.cells[column] or "") for row in sheet.rows))
    return next(([column] for column in fitting), [])


def _partners(row: Row, keys: list[str], index: FileIndex) -> list[str]:
    """The files that a row describes. LookupError gives the reason if there are none."""
    cells = [cell for key in keys if (cell := row.cells[key])]
    if not cells:
        raise LookupError(f"This row names no book. Fill in its `{keys[0]}`.")
    for cell in cells:
        named, identified = index.named(cell), index.identified(cell)
        if not identified and not in_one_folder(named):
            raise LookupError(f"{cell!r} could be {' or '.join(named)}. Write its folder too.")
        if named or identified:
            return sorted({*named, *identified})
    raise LookupError(f"No book that was read has the file name or id {cells[0]!r}. Correct or remove the row.")


def _describe(file: str, document: Document, entries: list[Entry], problems: list[Problem]) -> Metadata:
    """Lay what the rows say over what the file says."""
    own = {name: getattr(document, name) for name in ("title", "author", "year", "language")}
    fields = _agreed(file, [(entry, entry.fields) for entry in entries], problems)
    further = _agreed(file, [(entry, entry.further) for entry in entries], problems)
    return Metadata(**(own | fields), further=further, listed=bool(entries))


def _agreed(file: str, said: list[tuple[Entry, Mapping[str, Any]]], problems: list[Problem]) -> dict[str, Any]:
    """The values on which the rows about one file don't differ."""
    first: dict[str, tuple[Entry, Any]] = {}
    disputed = set()
    for entry, values in said:
        for name, value in values.items():
            earlier, earlier_value = first.setdefault(name, (entry, value))
            if str(value).casefold() != str(earlier_value).casefold():
                disputed.add(name)
                reason = (
                    f"The {name} of {file} is {value!r} here but {earlier_value!r} on line {earlier.line} of "
                    f"{earlier.table}, so neither is used. Correct one of them."
                )
                problems.append(Problem(entry.table, entry.line, reason))
    return {name: value for name, (_, value) in first.items() if name not in disputed}
