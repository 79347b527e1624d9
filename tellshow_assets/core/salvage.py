"""Reading the rows of a damaged SQLite file page by page, since Python's SQLite has no `.recover`.

It needs neither the file's header nor its index. The format is at https://www.sqlite.org/fileformat2.html.
"""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

PAGE_SIZE = 4096
_TABLE_LEAF = 13  # the first byte of a page that holds rows
_MOST_LOCAL, _LEAST_LOCAL = PAGE_SIZE - 35, (PAGE_SIZE - 12) * 32 // 255 - 23  # of a row, in bytes on that page
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
Data = mmap.mmap | bytes


def readable_rows(path: Path) -> Iterator[list[Any]]:
    """Oldest first, since freed pages still hold rows that have been replaced. Some may be garbled."""
    if path.stat().st_size <= PAGE_SIZE:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for _, start, size in sorted(_cells(data)):
            with suppress(IndexError, KeyError, ValueError):
                yield _values(_payload(data, start, size))


def _cells(data: Data) -> Iterator[tuple[int, int, int]]:
    """Each row's number, start and size."""
    for page in range(PAGE_SIZE, len(data), PAGE_SIZE):
        count = int.from_bytes(data[page + 3 : page + 5]) if data[page] == _TABLE_LEAF else 0
        for pointer in range(page + 8, page + min(8 + 2 * count, PAGE_SIZE), 2):
            with suppress(IndexError):
                size, position = _varint(data, page + int.from_bytes(data[pointer : pointer + 2]))
                number, start = _varint(data, position)
                yield number, start, size


def _payload(data: Data, start: int, size: int) -> bytes:
    """A long row goes on in a chain of pages, each of which begins with the number of the next."""
    if size <= _MOST_LOCAL:
        return data[start : start + size]
    local = _LEAST_LOCAL + (size - _LEAST_LOCAL) % (PAGE_SIZE - 4)
    link = start + (local if local <= _MOST_LOCAL else _LEAST_LOCAL)
    parts = [data[start:link]]
    for _ in range(link - start, min(size, len(data)), PAGE_SIZE - 4):
        link = (int.from_bytes(data[link : link + 4]) - 1) * PAGE_SIZE
        if not 0 < link < len(data):
            raise ValueError("The chain is broken.")
        parts.append(data[link + 4 : link + PAGE_SIZE])
    return b"".join(parts)[:size]


def _values(payload: bytes) -> list[Any]:
    """A row has a header with each value's type, and then the values."""
    header_size, position = _varint(payload, 0)
    values: list[Any] = []
    end = header_size
    while position < header_size:
        code, position = _varint(payload, position)
        if code in _CONSTANTS:
            values.append(_CONSTANTS[code])
            continue
        start, end = end, end + (_INTEGER_SIZES[code] if code < 12 else (code - 12) // 2)
        raw = payload[start:end]
        values.append(int.from_bytes(raw, signed=True) if code < 12 else raw.decode() if code % 2 else raw)
    if end != len(payload):
        raise ValueError("The values don't fill the row.")
    return values


def _varint(data: Data, start: int) -> tuple[int, int]:
    """A number of seven bits a byte, and where the next begins."""
    value = 0
    for position in range(start, start + 8):
        value = value << 7 | data[position] & 0x7F
        if data[position] < 0x80:
            return value, position + 1
    raise IndexError("No row of ours has so long a number.")
