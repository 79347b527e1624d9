"""Finding a quote in a book.

The stretches that the two share show where to look. There they are chained in order, what the quote leaves out
is skipped, and the rest is scored by normalised indel similarity.
"""

import re
from bisect import bisect
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Postfix, Prefix

from tellshow_assets.labels.letters import Index, Letters, Run

THRESHOLD = 90
FEWEST_WORDS = 4
# The rest count letters.
FEWEST_LETTERS = 12
DRIFT = 6  # a greater jump between two runs is an omission
SURE_RUN = 14  # a shorter run beyond an omission may be chance
LONGEST_OMISSION = 3000
PLACES_TRIED = 3
TIE = 1  # two places whose scores are this close can't be told apart

MATCHED, TOO_SHORT, AMBIGUOUS, NOT_FOUND, NO_BOOK = "matched", "too short", "ambiguous", "not found", "no book"
STATUSES = (MATCHED, TOO_SHORT, AMBIGUOUS, NOT_FOUND, NO_BOOK)

_INSERTION = re.compile(r"\[[^\[\]]{2,}\]")
_ATTRIBUTION = re.compile(r"""[.!?…"”'’]\s*(?:[-–—―~]+\s*[^\W\d_a-z].{0,120}|\([^()]{1,120}\)\W*)$""")


class Match(NamedTuple):
    status: str
    score: float | None = None
    start: int = 0  # characters of the book's text
    end: int = 0
    omissions: int = 0


class Finder:
    """One book's text, ready to be searched."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._book = Letters(text)
        self._index = Index(self._book)

    def find(self, quote: str) -> Match:
        wordings = [wording for wording in _wordings(quote) if _is_long_enough(wording)]
        if not wordings:
            return Match(TOO_SHORT)
        best, *others = max(map(self.places, wordings), key=lambda places: places[0].score or 0)
        if best.status == MATCHED and any((best.score or 0) - (other.score or 0) <= TIE for other in others):
            return Match(AMBIGUOUS, best.score)
        return best

    def places(self, quote: str) -> list[Match]:
        """The separate places that match, best first; or one failure."""
        letters = Letters(quote)
        runs = self._index.runs(letters)
        tried: list[Match] = []
        while len(runs) and len(tried) < PLACES_TRIED:
            chain = _chain(runs, len(letters.text))
            tried.append(self._score(letters.text, chain))
            in_book = runs[:, 0] + runs[:, 2]
            runs = runs[(in_book < chain[0].shift) | (in_book >= chain[-1].shift + len(letters.text))]
            if tried[-1].score == 100:  # only a place that is about as good matters now
                runs = runs[runs[:, 1] - runs[:, 0] >= max(run.end - run.start for run in chain) // 3]
        places: list[Match] = []
        for match in sorted(tried, key=lambda match: (-(match.score or 0), match.omissions)):
            if match.status == MATCHED and all(match.end <= each.start or each.end <= match.start for each in places):
                places.append(match)
        return places or [Match(NOT_FOUND)]

    def _score(self, quote: str, chain: list[Run]) -> Match:
        book = self._book.text
        edges = [max(chain[0].shift, 0)]
        for before, after in pairwise(chain):
            if after.shift - before.shift > DRIFT:
                cut = self._cut(quote, before, after)
                edges += [cut + before.shift, cut + after.shift]
        edges.append(min(len(quote) + chain[-1].shift, len(book)))
        kept = "".join(book[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        score = fuzz.ratio(quote, kept)
        if score <= THRESHOLD:
            return Match(NOT_FOUND)
        return Match(MATCHED, score, *self._whole_words(edges[0], edges[-1]), len(edges) // 2 - 1)

    def _cut(self, quote: str, before: Run, after: Run) -> int:
        """Where between two runs the quote leaves something out."""
        between = quote[before.end : after.start]
        book = self._book.text
        onward = Prefix.similarity(between, book[before.end + before.shift : after.start + before.shift])
        back = Postfix.similarity(between, book[before.end + after.shift : after.start + after.shift])
        return (before.end + onward + after.start - back) // 2

    def _whole_words(self, first: int, after: int) -> tuple[int, int]:
        text, start, end = self._text, int(self._book.places[first]), int(self._book.places[after - 1]) + 1
        while start and _is_in_word(text, start - 1):
            start -= 1
        while end < len(text) and _is_in_word(text, end):
            end += 1
        return start, end


def _is_in_word(text: str, place: int) -> bool:
    if text[place] in "'’":
        return text[place - 1 : place].isalnum() and text[place + 1 : place + 2].isalnum()
    return text[place].isalnum()


def _chain(runs: np.ndarray, length: int) -> list[Run]:
    """The longest run, and the runs around it that keep the quote's order."""
    chain = [Run(*runs[0].tolist())]
    near = runs[np.abs(runs[:, 2] - chain[0].shift) <= LONGEST_OMISSION + length]
    for run in map(Run._make, near[1:].tolist()):
        at = bisect(chain, run)
        steps = list(pairwise([*chain[max(at - 1, 0) : at], run, *chain[at : at + 1]]))
        is_sure = run.end - run.start >= SURE_RUN or any(abs(b.shift - a.shift) <= DRIFT for a, b in steps)
        if is_sure and all(_follows(*step) for step in steps):
            chain.insert(at, run)
    return chain


def _follows(before: Run, after: Run) -> bool:
    """Runs may overlap a little, where what is left out begins or ends like what is kept."""
    jump = after.shift - before.shift
    gap = after.start - before.end
    return min(gap, gap + jump) >= -DRIFT and jump <= LONGEST_OMISSION


def _is_long_enough(quote: str) -> bool:
    words = re.findall(r"[^\W_]+(?:['’][^\W_]+)*", quote[:1000])
    return len(words) >= FEWEST_WORDS and sum(map(len, words)) >= FEWEST_LETTERS


def _without_attribution(quote: str) -> str:
    found = _ATTRIBUTION.search(quote, max(len(quote) - 150, 0))
    return quote[: found.start()] if found else quote


def _wordings(quote: str) -> list[str]:
    """The quote, and the quote without what an editor may have added."""
    bare = _without_attribution(quote)
    return list(dict.fromkeys([quote, bare, _INSERTION.sub(" ", bare)]))
