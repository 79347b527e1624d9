"""A text as its bare letters and digits, so that case, accents, punctuation and lost spaces never part two texts."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

GRAM = 8  # letters in an anchor: as many bytes as one integer holds
STRIDE = 3  # a book's every third anchor is kept, so that any 10 letters that a quote shares with it hold one
MOST_HITS = 40  # of one anchor; one that is more common says little about where a quote stands
PHRASE = 12  # letters that seldom recur by chance
LIKELY = 0.3  # the share of its phrases that a book must have for a quote to be worth a search
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_LOW = np.uint64(0xFFFFFFFF)
_PLACES = np.array([0, _LOW], np.uint64)  # the least and the greatest


class Run(NamedTuple):
    """A stretch of a quote's letters that stands in the book as it is, `shift` letters further on."""

    start: int
    end: int
    shift: int


@cache
def _folding() -> np.ndarray:
    """For each character, its plain lower-case letter or digit, or 0."""
    plain = (unicodedata.normalize("NFKD", chr(code)).casefold()[:1] for code in range(0x10000))
    return np.array([ord(each) if each.isalnum() and each <= "\uffff" else 0 for each in plain], np.uint16)


class Letters:
    def __init__(self, text: str) -> None:
        folded = _folding().take(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32), mode="clip")
        self.places = np.flatnonzero(folded != 0)  # of each letter in the text
        self._codes = folded.take(self.places)
        self.text = self._codes.tobytes().decode("utf-16-le")

    def anchors(self, stride: int) -> np.ndarray:
        """A hash of the letters from each place on, in the upper half of an integer."""
        count = max((len(self.text) - GRAM) // stride + 1, 0)
        grams = np.ndarray((count,), np.dtype("<u8"), self._codes.astype(np.uint8), strides=(stride,))
        return grams * _SCATTER & ~_LOW

    def phrases(self) -> np.ndarray:
        """A hash of the longer stretch from each place on."""
        anchors = self.anchors(1)
        return anchors[: GRAM - PHRASE] | anchors[PHRASE - GRAM :] >> np.uint64(32)


def _ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """So many numbers from each start on, all in one array."""
    return np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)


class Sieve:
    """Tells at once which of many quotes a book may hold, so that each needn't be searched for in every book."""

    def __init__(self, quotes: Sequence[Sequence[str]]) -> None:
        """A quote comes as the parts that stand apart in the book."""
        phrases = [np.concatenate([Letters(part).phrases() for part in quote]) for quote in quotes]
        self._counts = np.array([len(each) for each in phrases], int)
        joined = np.concatenate([np.empty(0, np.uint64), *phrases])
        order = joined.argsort()
        self._phrases, self._owners = joined[order], np.repeat(np.arange(len(quotes)), self._counts)[order]

    def likely(self, book: Letters) -> list[int]:
        """The quotes' numbers."""
        # The book's phrases are looked up among the quotes', so that a quote with none of them costs nothing.
        theirs = np.sort(book.phrases())
        theirs = theirs[np.append(True, theirs[1:] != theirs[:-1])[: len(theirs)]]
        first, after = self._phrases.searchsorted(theirs), self._phrases.searchsorted(theirs, "right")
        hits = np.bincount(self._owners[_ranges(first, after - first)], minlength=len(self._counts))
        return np.flatnonzero(hits >= LIKELY * self._counts).tolist()


class Index:
    """Where each anchor stands in a book."""

    def __init__(self, book: Letters) -> None:
        anchors = book.anchors(STRIDE)
        self._entries = np.sort(anchors | np.arange(0, len(anchors) * STRIDE, STRIDE, dtype=np.uint64))

    def runs(self, quote: Letters) -> np.ndarray:
        """The rows of `Run` that a quote shares with the book, longest first."""
        anchors = quote.anchors(1)
        first, after = self._entries.searchsorted(anchors[:, None] | _PLACES).T
        counts = np.minimum(after - first, MOST_HITS)
        in_quote = np.repeat(np.arange(len(anchors)), counts)
        if not len(in_quote):
            return np.empty((0, 3), int)
        shifts = (self._entries[_ranges(first, counts)] & _LOW).astype(int) - in_quote
        # In this order, the hits of one run follow each other, a stride apart.
        width = len(quote.text)
        hits = np.sort(shifts * width + in_quote)
        breaks = np.flatnonzero(hits[1:] - hits[:-1] != STRIDE)
        opening, closing = hits[np.append(0, breaks + 1)], hits[np.append(breaks, -1)]
        runs = np.array([opening % width, closing % width + GRAM, opening // width]).T
        return runs[np.argsort(opening - closing, kind="stable")]
