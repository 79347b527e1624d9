"""From lines of cells to a sheet: cells as text, the header found, and its columns named."""

import datetime
import json
import math
import statistics
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.sheets.limits import check_cells
from tellshow_assets.sheets.sheet import Row, Sheet, name_key

HEADER_WITHIN = 50  # lines that aren't empty


class Line(NamedTuple):
    """One line or row of a file, before the header is known."""

    number: int
    cells: list[str | None]

    @property
    def reach(self) -> int:
        """How many cells there are up to the last filled one."""
        return max((place for place, cell in enumerate(self.cells, 1) if cell), default=0)


def cell_text(value: object) -> str | None:
    """A value as its owner sees it in the table."""
    match value:
        case None:
            return None
        case float() if math.isnan(value):  # how data frames write an empty cell
            return None
        case float():
            return f"{value:.15g}"  # a spreadsheet's precision: 1813.0 is 1813, and 0.1 + 0.2 is 0.3
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case list() | dict():
            value = json.dumps(value, ensure_ascii=False, default=str)
    return unicodedata.normalize("NFC", str(value)).replace("\0", "").strip() or None


def filled_lines(rows: Iterable[tuple[int, Iterable[object]]]) -> list[Line]:
    """Numbered rows of values as lines of text, without the empty ones."""
    lines = (Line(number, [cell_text(value) for value in values]) for number, values in rows)
    return [line for line in lines if any(line.cells)]


def expected_names(line: Line, expect: Collection[str]) -> int:
    """How many of the likely column names a line holds."""
    names = {name_key(cell) for cell in line.cells if cell and len(cell) < 100}
    return len(names.intersection(map(name_key, expect)))


def find_header(lines: list[Line], expect: Collection[str]) -> int:
    """The header's index: the line with the likely names, else the first that is as wide as the table."""
    top = lines[:HEADER_WITHIN]
    hits = [expected_names(line, expect) for line in top]
    best = max(range(len(top)), key=lambda index: (hits[index], top[index].reach))
    # One likely name may also be a value, so alone it counts only under narrower lines, such as a title.
    if hits[best] > 1 or (hits[best] and all(line.reach < top[best].reach for line in top[:best])):
        return best
    width = statistics.median_high(line.reach for line in top)
    return next(
        index for index, line in enumerate(top) if line.reach >= width or 2 * sum(map(bool, line.cells)) > width
    )


def build_sheet(name: str, header: list[str | None], body: list[Line]) -> Sheet:
    """Name the columns and give each row a cell for each. A column with no name and no value is dropped."""
    used = {place for line in body for place, cell in enumerate(line.cells) if cell}
    places = [place for place, cell in enumerate(header) if cell or place in used]
    columns = _number_repeats([" ".join((header[place] or f"column {place + 1}").split()) for place in places])
    check_cells(name, len(body), len(header))
    rows = []
    for number, cells in body:
        if any(cells[len(header) :]):
            raise UnreadableError(
                f"{name}, line {number}: there are more cells than the header's {len(header)}. "
                "Put double quotes round a cell that holds the separator, or give every column a name."
            )
        padded = cells + [None] * (len(header) - len(cells))
        rows.append(Row(number, {column: padded[at] for column, at in zip(columns, places, strict=True)}))
    return Sheet(name, columns, rows)


def _number_repeats(names: list[str]) -> list[str]:
    """`love`, `love (2)`, `love (3)`."""
    unique: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        numbered = name
        while numbered in unique:
            repeats[name] += 1
            numbered = f"{name} ({repeats[name] + 1})"
        unique[numbered] = None
    return list(unique)
