"""CSV and TSV, with whichever separator the user's spreadsheet chose."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.sheets.grid import Line, expected_names, filled_lines, find_header

SEPARATORS = "\t;,|"  # in a tie the earlier wins: commas occur inside cells far more often than tabs do
SAMPLE_ROWS = 200
DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)


def delimited_lines(name: str, text: str, expect: Collection[str]) -> list[Line]:
    """Split a file's text into cells."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a cell may hold a whole book
    if declared := DECLARED_SEPARATOR.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda separator: _fit(name, text, separator, expect))
    try:
        return filled_lines(_rows(name, text, delimiter=separator, strict=True))
    except UnreadableError:
        if separator != "\t":
            raise
        # Many programs write TSV with no quoting, so that a quotation mark is just a character.
        return filled_lines(_rows(name, text, delimiter=separator, quoting=csv.QUOTE_NONE))


def _fit(name: str, text: str, separator: str, expect: Collection[str]) -> tuple[int, bool, int, int]:
    """How much the text looks like a table with this separator. Greater is better."""
    lines = filled_lines(islice(_rows(name, text, delimiter=separator), SAMPLE_ROWS))
    if not lines:
        return 0, False, 0, 0
    header = lines[find_header(lines, expect)]
    width = len(header.cells)
    return expected_names(header, expect), width > 1, sum(len(line.cells) == width for line in lines), width


def _rows(name: str, text: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), skipinitialspace=True, **dialect)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(
            f"{name}, line {start}: a cell opens with a double quote but doesn't end with one. "
            'Close it, and write each double quote inside it twice ("").'
        ) from error
