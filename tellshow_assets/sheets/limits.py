"""How large a table may be. A thousand novels as passages fit."""

from pathlib import Path

from tellshow_assets.core.errors import UnreadableError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 1_000 * MEGABYTE
MAX_UNPACKED_BYTES = 2_000 * MEGABYTE
MAX_CELLS = 50_000_000


def check_file_size(path: Path) -> None:
    """Refuse a file past the limit before reading any of it."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UnreadableError(
            f"{path.name} is over the limit of {MAX_FILE_BYTES // MEGABYTE:,} MB for a table. Split it."
        )


def check_unpacked_size(path: Path, size: int) -> None:
    """Refuse a compressed file past the limit before unpacking it."""
    if size > MAX_UNPACKED_BYTES:
        raise UnreadableError(
            f"{path.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE:,} MB "
            "for a table. Split it."
        )


def check_cells(name: str, rows: int, columns: int) -> None:
    """Empty cells take no room in a file, but they do in memory."""
    if rows * columns > MAX_CELLS:
        raise UnreadableError(
            f"{name} has {rows:,} rows and {columns:,} columns, over the limit of {MAX_CELLS:,} cells. "
            "Split it, or delete any stray cell far from the table."
        )
