"""The columns that have a meaning, under the names that tables give them, and how their cells are read."""

from tellshow_assets.corpus.language import language_code
from tellshow_assets.corpus.metadata.numbers import parse_volume, parse_year
from tellshow_assets.sheets import Problem, Row, Sheet

# Where a table has several of a list's names, the earliest is used.
FILE = ("file", "filename", "path", "file path", "book file", "Datei", "Dateiname", "fichier")
CATALOGUE_ID = ("xml:id", "Gutenberg id", "Gutenberg", "Gutenberg number", "pg id", "ebook number")
OTHER_ID = ("id", "identifier", "book id", "text id", "document id", "doc id")
FIELDS = {
    "title": ("title", "book title", "Titel", "titre"),
    "author": ("author", "author name", "authors", "writer", "creator", "Autor", "Verfasser", "auteur"),
    # ELTeC's reference-year is not here: where the first edition is unknown, it holds a later one.
    "year": (
        *("first edition", "first published", "first publication", "year of first publication"),
        *("first publication year", "original publication year", "original year", "Erstdruck", "Erstausgabe"),
        *("year", "publication year", "year of publication", "year published", "pub year"),
        *("Jahr", "Erscheinungsjahr", "année", "published", "publication date", "pub date", "date"),
    ),
    "language": ("language", "lang", "language code", "Sprache", "langue"),
    "work": ("work", "Werk"),
    "volume": ("volume", "vol", "volume number", "Band", "tome"),
}
EXPECTED_COLUMNS = (*FILE, *CATALOGUE_ID, *OTHER_ID, *(name for names in FIELDS.values() for name in names))

UNKNOWN = {"na", "n/a", "#n/a", "nan", "none", "null", "unknown", "n.d.", "o.j.", "s.d.", "?", "-", "–", "—"}
PARSERS = {
    "year": (parse_year, "Write the year of first publication, such as 1813."),
    "language": (language_code, "Write one language's name or two-letter code, such as German or de."),
    "volume": (parse_volume, "Write its number, such as 2 or II."),
}


def field_columns(sheet: Sheet) -> dict[str, str]:
    """The column that holds each field that this table has."""
    return {field: column for field, names in FIELDS.items() if (column := sheet.column(*names))}


def read_fields(sheet: Sheet, row: Row, columns: dict[str, str]) -> tuple[dict[str, str | int], list[Problem]]:
    """The fields that a row fills, and a problem for each cell that can't be understood."""
    values: dict[str, str | int] = {}
    problems = []
    for field, column in columns.items():
        cell = " ".join((row.cells[column] or "").split())
        if not cell or (cell.casefold() in UNKNOWN and field not in ("title", "author")):
            continue
        parse, remedy = PARSERS.get(field, (str, ""))
        if (value := parse(cell)) is None:
            reason = f"The {field} {cell!r} isn't understood, so that cell isn't used. {remedy}"
            problems.append(Problem(sheet.name, row.line, reason))
        else:
            values[field] = value
    return values, problems
