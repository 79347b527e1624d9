"""Writing CSV files that people open in spreadsheets, where text must stay text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_no_formula, columns))
    writer.writerows(map(_no_formula, row) for row in rows)


def _no_formula(value: object) -> object:
    """A spreadsheet would compute a cell that begins like a formula. An apostrophe marks it as text."""
    value = joined(value)
    return f"'{value}" if isinstance(value, str) and value.lstrip(" \n").startswith(tuple("=+-@\t\r")) else value


def joined(value: object) -> object:
    return "; ".join(map(str, value)) if isinstance(value, list) else value


def as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking a cell for a formula."""
    return re.sub(r"^'(?=[=+@-])", "", cell)


def csv_bytes(rows: Any) -> bytes:
    text = io.StringIO()
    write_csv(text, list(rows.columns), rows.astype(object).where(rows.notna(), None).to_numpy())
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that it is UTF-8
