"""The index that the page searches: where each word stands, so that a phrase is found without reading any text.

An index covers a run of passages, whose words are counted through from 0. static/search.js reads it.
"""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import regex

from tellshow_assets.report.files import File, data_file

# In scripts that have no spaces, each character is a word. static/search.js must split words in the same way.
_UNSPACED = r"\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}"
_WORD = regex.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\p{{L}}\p{{N}}\p{{M}}])+")
_MARKS = regex.compile(r"\p{M}")
# For UTF-8: ASCII letters in lower case, and spaces for the rest of ASCII but its digits.
_PLAIN = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256)).lower()
_BREAK = bytes(4)  # word 0, which ends each text, so that no phrase runs on into the next
_BASE, _LAST_DIGIT, _OTHER_DIGIT = 32, ord("#"), ord("]")  # two runs of characters that JSON doesn't escape


def words(text: str) -> list[str]:
    """Without case or accents."""
    return [_MARKS.sub("", unicodedata.normalize("NFKD", word)).lower() for word in _WORD.findall(text)]


class _Pieces(dict[bytes, bytes]):
    """The numbers of the words in what stands between two spaces, four bytes each. Most such pieces recur."""

    def __init__(self) -> None:
        self.numbers = {"": 0}

    def __missing__(self, piece: bytes) -> bytes:
        found = [piece.decode()] if piece.isascii() else words(piece.decode())
        self[piece] = array("i", [self.numbers.setdefault(word, len(self.numbers)) for word in found]).tobytes()
        return self[piece]


class Index:
    def __init__(self, passages: int) -> None:
        self._lengths = [0] * passages
        self._pieces, self._stream = _Pieces(), bytearray()

    def add(self, passage: int, text: str) -> None:
        """Passages come in their order, and one may have several texts."""
        own = b"".join(map(self._pieces.__getitem__, text.encode().translate(_PLAIN).split())) + _BREAK
        self._stream += own
        self._lengths[passage] += len(own) // 4

    def files(self, name: str, count: int) -> Iterator[File]:
        """A word's file follows from its first two letters, so that one file has all that `griev*` stands for."""
        places = _places(np.frombuffer(self._stream, np.int32), len(self._pieces.numbers))
        by_file = defaultdict(list)
        for word, own in zip(self._pieces.numbers, places, strict=True):
            code = sum(ord(letter) * factor for letter, factor in zip(word, (31, 1), strict=False))
            by_file[code % count].append((word, own))
        yield data_file(f"lengths-{name}", self._lengths)
        yield from (data_file(f"words-{name}-{number}", by_file[number]) for number in range(count))


def _places(stream: np.ndarray, vocabulary: int) -> list[str]:
    """For each word, the steps from one of its places to the next. As text, so the page decodes only what it needs."""
    keys = stream.astype(np.int64) << 32
    keys += np.arange(len(stream), dtype=np.int32)
    keys.sort()  # by word, and then by place
    firsts = np.searchsorted(keys, np.arange(vocabulary + 1) << 32)
    places = keys.astype(np.int32)
    steps = np.diff(places, prepend=np.int32(0))
    starts = firsts[firsts < len(places)]
    steps[starts] = places[starts]
    text, offsets = _digits(steps)
    return [text[start:end] for start, end in pairwise(offsets[firsts].tolist())]


def _digits(numbers: np.ndarray) -> tuple[str, np.ndarray]:
    """The numbers in base 32, with a last digit that marks each one's end, and where each begins."""
    widths = np.ones(len(numbers), np.int8)
    for power in range(1, 7):
        widths += numbers >= _BASE**power
    offsets = np.concatenate([[0], np.cumsum(widths, dtype=np.int32)], dtype=np.int32)
    digits = np.empty(offsets[-1], np.uint8)
    at, first = offsets[1:] - 1, _LAST_DIGIT
    while len(at):
        digits[at] = first + (numbers & (_BASE - 1))
        more = np.flatnonzero(numbers >= _BASE)
        at, numbers, first = at[more] - 1, numbers[more] // _BASE, _OTHER_DIGIT
    return digits.tobytes().decode(), offsets
