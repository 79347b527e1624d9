"""Quotes from a table with the columns quote, title, author, tags and source."""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.labels.quote import Quote, tidy, tidy_tags
from tellshow_assets.sheets import Problem, read_sheet

_NAMES = {
    "quote": ("quote", "quotes", "quotation", "text"),
    "title": ("title", "book", "book title", "work"),
    "author": ("author", "book author"),
    "tags": ("tags", "tag", "themes", "theme", "labels", "label"),
    "source": ("source", "site"),
}


def read_table(path: Path, name: str, encoding: str | None = None) -> tuple[list[Quote], list[Problem]]:
    """Without a source, a row's source is the file's name."""
    sheet = read_sheet(path, expect=[each for names in _NAMES.values() for each in names], encoding=encoding)
    columns = {field: sheet.column(*names) for field, names in _NAMES.items()}
    for field in ("quote", "tags"):
        if not columns[field]:
            raise UnreadableError(
                f"{name} has no column `{field}`, only {', '.join(sheet.columns)}. "
                "Name its columns quote, title, author, tags and source."
            )
    quotes, problems = [], []
    for row in sheet.rows:
        text, title, author, source = (tidy(row.get(columns[field]) or "") for field in _NAMES if field != "tags")
        if text:
            tags = split_tags(row.get(columns["tags"]) or "")
            quotes.append(
                Quote(text, title or None, author or None, tags, (source or path.stem).lower(), name, row.line)
            )
        else:
            problems.append(Problem(name, row.line, "The row has no quote. Fill it in, or remove the row."))
    if not sheet.rows:
        raise UnreadableError(f"{name} has a header and no rows. Add quotes, or remove it.")
    return quotes, problems


def split_tags(cell: str) -> tuple[str, ...]:
    """A list as JSON or Python writes it; else tags between semicolons, bars or lines; else between commas."""
    if cell.startswith("[") and cell.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                # Half of an escaped emoji could never be stored.
                return tidy_tags(str(tag).encode(errors="ignore").decode() for tag in parse(cell) if tag is not None)
        cell = cell[1:-1]
    return tidy_tags(re.split(r"[;|\n]" if re.search(r"[;|\n]", cell) else ",", cell))
