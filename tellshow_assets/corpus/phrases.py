"""Texts as arrays of hashed words, without case, accents, numbers or punctuation. Strings would be too slow."""

import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import regex

Span = tuple[int, int]  # in characters

_GAP, _STOP, _LETTER, _WHOLE_WORD = range(4)
_STOPS = ".!?…。！？؟।"
_SILENT = regex.compile(r"[\p{M}\p{N}'’‘ʼ\u00ad]")  # these add nothing to a word, and are none by themselves
_UNSPACED = regex.compile(r"[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]")
_LAST_CHARACTER = 0xFFFF  # rarer ones count as gaps
_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Words:
    """The words of several texts, one after another. A phrase is known by the number of its first word."""

    def __init__(self, texts: Sequence[str]) -> None:
        kind_of, value_of = _characters()
        joined = f" {' '.join(texts)} ".replace("\n\n", ".\n")  # a paragraph ends its sentence
        codes = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
        kinds = kind_of.take(codes, mode="clip")
        is_letter, is_word = kinds == _LETTER, kinds == _WHOLE_WORD
        starts = np.flatnonzero(is_word[1:] | (is_letter[1:] > is_letter[:-1])) + 1
        ends = np.flatnonzero(is_word[:-1] | (is_letter[:-1] > is_letter[1:])) + 1
        # A sum is quick, and that it takes "saw" for "was" hardly matters in a phrase.
        sums = np.add.reduceat(value_of.take(codes, mode="clip"), starts)
        spoken = np.flatnonzero(sums)
        self.hashes = (sums[spoken] ^ (sums[spoken] >> np.uint64(29))) * _FACTOR
        self._starts, self._ends = starts[spoken], ends[spoken]
        self._stops = np.flatnonzero(kinds == _STOP)
        self._offsets = np.cumsum([1, *(len(text) + 1 for text in texts)])
        self._firsts = np.searchsorted(self._starts, self._offsets)
        self.owners = np.repeat(np.arange(len(texts)), np.diff(self._firsts))  # each word's text

    def phrases(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Every phrase of so many words that lies within one text, and its hash."""
        count = max(len(self.hashes) - length + 1, 0)
        hashes = np.zeros(count, np.uint64)
        for step in range(length):
            hashes *= _FACTOR
            hashes += self.hashes[step : step + count]
        firsts = np.flatnonzero(self.owners[:count] == self.owners[length - 1 :])
        return firsts, hashes[firsts]

    def sentences(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Those phrases that are a whole sentence, and their hashes."""
        firsts = self._breaks[:-1][np.diff(self._breaks) == length]
        hashes = np.zeros(len(firsts), np.uint64)
        for step in range(length):
            hashes = hashes * _FACTOR + self.hashes[firsts + step]
        return firsts, hashes

    @cached_property
    def after_stops(self) -> np.ndarray:
        """The words that follow a full stop or its like."""
        return np.searchsorted(self._starts, self._stops)

    @cached_property
    def _breaks(self) -> np.ndarray:
        return np.sort(np.concatenate([self.after_stops, self._firsts]))

    def spans(self, chosen: np.ndarray) -> list[list[Span]]:
        """In each text, the stretches of chosen words."""
        joins = chosen[1:] & chosen[:-1] & (self.owners[1:] == self.owners[:-1])
        firsts = np.flatnonzero(chosen & ~np.append(False, joins))
        lasts = np.flatnonzero(chosen & ~np.append(joins, False))
        spans: list[list[Span]] = [[] for _ in self._offsets[1:]]
        for owner, start, end in zip(self.owners[firsts], self._starts[firsts], self._ends[lasts], strict=True):
            spans[owner].append((int(start - self._offsets[owner]), int(end - self._offsets[owner])))
        return spans


@cache
def _characters() -> tuple[np.ndarray, np.ndarray]:
    """By code point: each character's kind, and what it adds to its word's hash."""
    lots = np.random.default_rng(0).integers(2**40, size=_LAST_CHARACTER + 1).tolist()
    kinds, values = np.full(len(lots), _GAP, np.uint8), np.zeros(len(lots), np.uint64)
    for code, character in enumerate(map(chr, range(_LAST_CHARACTER))):
        if character in _STOPS:
            kinds[code] = _STOP
        elif _SILENT.match(character):
            kinds[code] = _LETTER
        elif character.isalnum():
            kinds[code] = _WHOLE_WORD if _UNSPACED.match(character) else _LETTER
            plain = filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold())
            values[code] = sum(lots[ord(letter) % len(lots)] for letter in plain)
    return kinds, values
