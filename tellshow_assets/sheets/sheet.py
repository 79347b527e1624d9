"""What every table is read into."""

import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """Something in the user's files that wasn't used, and why: one row of `rejected`."""

    file: str
    line: int | None
    reason: str


@dataclass(frozen=True)
class Row:
    """One row, with a cell for every column. A cell is trimmed NFC text, or None if it is empty."""

    line: int  # as the user's editor or spreadsheet numbers it
    cells: dict[str, str | None]

    def get(self, column: str | None) -> str | None:
        """The cell in a column that `Sheet.column` may not have found."""
        return None if column is None else self.cells[column]


@dataclass(frozen=True)
class Sheet:
    """A table's header, and its rows that aren't empty."""

    name: str  # the file's, for messages
    columns: list[str]
    rows: list[Row]

    def column(self, *names: str) -> str | None:
        """The column that has the first of these names to occur, whatever its case, spaces or underscores."""
        keys = [name_key(column) for column in self.columns]
        return next((self.columns[keys.index(key)] for key in map(name_key, names) if key in keys), None)


def name_key(name: str) -> str:
    """What is compared of a name: its letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
