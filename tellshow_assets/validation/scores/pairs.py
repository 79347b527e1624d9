"""Counting pairs of passages that share something, book by book, without ever listing the pairs.

A passage's partners are a row of bits, one for each passage. Each book starts at a whole byte, so that the count of
a passage's partners in a book is a sum of bytes' counts.
"""

from collections.abc import Iterator

import numpy as np

BLOCK = 256  # passages whose partners are held at once


class Layout:
    """Where each passage's bit lies. `books` numbers each passage's book from 0, in ascending order."""

    def __init__(self, books: np.ndarray) -> None:
        self.sizes = np.bincount(books)
        self.first_passage = np.concatenate([[0], np.cumsum(self.sizes)])
        self.first_byte = np.concatenate([[0], np.cumsum(-(-self.sizes // 8))])
        self.bits = self.first_byte[books] * 8 + np.arange(len(books)) - self.first_passage[books]

    def blocks(self) -> Iterator[tuple[int, int, int]]:
        """A book, and the start and end of a run of its passages."""
        for book, end in enumerate(self.first_passage[1:]):
            for start in range(self.first_passage[book], end, BLOCK):
                yield book, start, min(start + BLOCK, end)


class Sharing:
    """Which passages have an item, such as a theme, in common. Takes entries of a passage's and an item's number.

    Every passage must have at least one entry.
    """

    def __init__(self, layout: Layout, passages: np.ndarray, items: np.ndarray) -> None:
        order = np.argsort(passages, kind="stable")
        self._items = items[order]
        self._first_item = np.searchsorted(passages[order], np.arange(len(layout.bits) + 1))
        holders = np.zeros((items.max() + 1, -(-layout.first_byte[-1] // 8) * 8), np.uint8)
        byte, bit = np.divmod(layout.bits[passages], 8)
        np.bitwise_or.at(holders, (items, byte), (1 << bit).astype(np.uint8))
        self._holders = holders.view(np.uint64)

    def partners(self, start: int, end: int) -> np.ndarray:
        first = self._first_item[start : end + 1]
        holders = self._holders[self._items[first[0] : first[-1]]]
        return np.bitwise_or.reduceat(holders, first[:-1] - first[0]).view(np.uint8)


def count_pairs(layout: Layout, found: Sharing, wanted: Sharing) -> np.ndarray:
    """The pairs that are found, that are wanted, and that are both: three upper triangles of books by books."""
    books = len(layout.sizes)
    counts = np.zeros((3, books, books))
    for book, start, end in layout.blocks():
        first = layout.first_byte[book]
        a, b = found.partners(start, end)[:, first:], wanted.partners(start, end)[:, first:]
        by_byte = np.bitwise_count([a, b, a & b]).sum(axis=1, dtype=np.uint16)
        counts[:, book, book:] += np.add.reduceat(by_byte, layout.first_byte[book:-1] - first, axis=1, dtype=np.int64)
    # Within a book, each passage has met itself, and each other passage twice.
    own = np.arange(books)
    counts[:, own, own] = (counts[:, own, own] - layout.sizes) / 2
    return counts


def all_pairs(layout: Layout) -> np.ndarray:
    return np.triu(np.outer(layout.sizes, layout.sizes), 1) + np.diag(layout.sizes * (layout.sizes - 1) / 2)
