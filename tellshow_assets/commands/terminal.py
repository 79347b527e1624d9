"""Tables in the terminal."""

import shutil
import sys
from collections.abc import Sequence

from tabulate import tabulate

from tellshow_assets.core.progress import plain


def table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """In a terminal, long text wraps so that the table fits. In a pipe it stays on its line."""
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(len(line) for line in [name, *(row[index] for row in cells)]) for index, name in enumerate(columns)]
    limit = max(widths, default=0)
    room = shutil.get_terminal_size().columns - 2 * len(columns)
    while sys.stdout.isatty() and limit > 12 and sum(min(width, limit) for width in widths) > room:
        limit = min(limit - 1, room)
    wrap = limit if cells and limit < max(widths) else None
    return tabulate(cells, [plain(name) for name in columns], disable_numparse=True, maxcolwidths=wrap)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1 else f"{round(value, 3)}"
    return "" if value is None else plain(" ".join(str(value).split()))
