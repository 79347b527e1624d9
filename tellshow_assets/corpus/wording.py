"""Finding the books' own words in other texts."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from tellshow_assets.corpus.phrases import Span, Words

RUN = 8  # words. Shorter runs turn up by chance, so they count only if they are a whole sentence of a book.
SHORT = range(2, RUN)
Books = Callable[[], Iterable[Sequence[str]]]  # gives all passages in batches, as often as it is called

_ESCAPE = re.compile(r"\\(?:[nrt]|x[0-9a-f]{2}|u[0-9a-f]{4})")  # how messages and JSON write a line break
_LOST_APOSTROPHE = re.compile(r"(?<=[^\W_])[ _-](?=(?:[stdm]|ll|re|ve)(?![^\W_]))|\\(?=')", re.IGNORECASE)


def find_wording(texts: Sequence[str], books: Books, *, sentences: bool = True) -> list[list[Span]]:
    """Where each text has a run of the books' words or, with `sentences`, one of their shorter sentences."""
    words = Words([_as_written(text) for text in texts])
    found = {RUN: _runs(words, books)} | (_sentences(words, books) if sentences else {})
    chosen = np.zeros(len(words.hashes), bool)
    for length, firsts in found.items():
        chosen[np.add.outer(firsts, np.arange(length))] = True
    return words.spans(chosen)


def _as_written(text: str) -> str:
    """With every character in its place, so that spans fit the text."""
    unescaped = _ESCAPE.sub(lambda escape: " " * len(escape[0]), text)
    return _LOST_APOSTROPHE.sub("'", unescaped)


def _runs(words: Words, books: Books) -> np.ndarray:
    firsts, hashes = words.phrases(RUN)
    counts = _occurrences({RUN: hashes}, books)
    return firsts[counts[RUN] > 0]


def _sentences(words: Words, books: Books) -> dict[int, np.ndarray]:
    """By length. "It is not" may be a sentence of some book, but it is anyone's to use within a longer one."""
    in_books: Counter[int] = Counter()
    for batch in map(Words, books()):
        in_books.update(np.concatenate([batch.sentences(length)[1] for length in SHORT]).tolist())
    known = pd.Index(np.fromiter(in_books, np.uint64))
    firsts, hashes = {}, {}
    for length in SHORT:
        every, their_hashes = words.phrases(length)
        is_known = known.get_indexer(their_hashes) >= 0
        firsts[length], hashes[length] = every[is_known], their_hashes[is_known]
    found = {}
    for length, uses in _occurrences(hashes, books).items():
        is_distinctive = 2 * np.array([in_books[each] for each in hashes[length].tolist()]) >= uses
        stands_alone = np.isin(firsts[length], words.sentences(length)[0])
        has_stop = np.isin(firsts[length] + length, words.after_stops)
        # Two words meet by chance, as in a topic's list of them.
        found[length] = firsts[length][(stands_alone & has_stop) | (is_distinctive & (stands_alone | (length > 2)))]
    return found


def _occurrences(hashes: dict[int, np.ndarray], books: Books) -> dict[int, np.ndarray]:
    """How often the books have each phrase. Both are by the phrases' length."""
    wanted = {length: pd.Index(own).unique() for length, own in hashes.items()}
    counts = {length: np.zeros(len(own), np.int64) for length, own in wanted.items()}
    lengths = [length for length, own in wanted.items() if len(own)]
    for batch in map(Words, books() if lengths else ()):
        for length in lengths:
            places = wanted[length].get_indexer(batch.phrases(length)[1])
            np.add.at(counts[length], places[places >= 0], 1)
    return {length: counts[length][wanted[length].get_indexer(own)] for length, own in hashes.items()}
