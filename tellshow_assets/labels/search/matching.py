"""Finding a quote in a book.

The stretches that the two share show where to look. There they are chained in order, what the quote leaves out
is skipped, and the rest is scored by normalised indel similarity.
"""

from bisect import bisect
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Postfix, Prefix

from tellshow_assets.labels.quote import AMBIGUOUS, MATCHED, NOT_FOUND, TOO_SHORT
from tellshow_assets.labels.search.letters import Index, Letters, Run
from tellshow_assets.labels.search.wordings import is_too_short, wordings

THRESHOLD = 90
TIE = 1  # two inexact places whose scores are this close can't be told apart
PLACES_TRIED = 3
# These count letters.
DRIFT = 6  # a greater jump between two runs is an omission
SURE_RUN = 14  # a shorter run beyond an omission may be chance
LONGEST_OMISSION = 3000
EDGE = 16  # how far the end of a span may move to a better word


class Match(NamedTuple):
    status: str
    score: float = 0
    start: int = 0  # characters of the book's text
    end: int = 0
    omissions: int = 0


class Finder:
    """One book's text, ready to be searched."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.letters = Letters(text)
        self._index = Index(self.letters)

    def find(self, quote: str) -> Match:
        versions = wordings(quote)
        found = [places for each in versions if not is_too_short(each) and (places := self.places(each))]
        if not found:
            return Match(TOO_SHORT if any(map(is_too_short, versions)) else NOT_FOUND)
        return choose(max(found, key=lambda places: places[0].score))

    def places(self, quote: str) -> list[Match]:
        """The separate places that match, best first."""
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
        for match in sorted(tried, key=lambda match: (-match.score, match.omissions)):
            if match.status == MATCHED and all(match.end <= each.start or each.end <= match.start for each in places):
                places.append(match)
        return places

    def _score(self, quote: str, chain: list[Run]) -> Match:
        book = self.letters.text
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
        return Match(MATCHED, score, *self.whole_words(quote, edges[0], edges[-1]), len(edges) // 2 - 1)

    def _cut(self, quote: str, before: Run, after: Run) -> int:
        """Where between two runs the quote leaves something out."""
        between = quote[before.end : after.start]
        book = self.letters.text
        onward = Prefix.similarity(between, book[before.end + before.shift : after.start + before.shift])
        back = Postfix.similarity(between, book[before.end + after.shift : after.start + after.shift])
        return (before.end + onward + after.start - back) // 2

    def whole_words(self, quote: str, first: int, after: int) -> tuple[int, int]:
        """The span of the text for a span of its letters, each end moved to the nearby word that fits best."""
        book, reach = self.letters.text, min(2 * EDGE, after - first)
        starts = self._word_edges(first, reach // 2, book.startswith(quote[:reach], first))
        start = max(starts, key=lambda place: fuzz.ratio(quote[:reach], book[place : first + reach]))
        ends = self._word_edges(after, reach // 2, book.endswith(quote[-reach:], 0, after))
        end = max(ends, key=lambda place: fuzz.ratio(quote[-reach:], book[after - reach : place]))
        start, end = (start, end) if start < end else (first, after)
        return int(self.letters.places[start]), int(self.letters.places[end - 1]) + 1

    def _word_edges(self, letter: int, reach: int, is_exact: bool) -> list[int]:
        if is_exact and self._is_word_edge(letter):
            return [letter]
        near = range(max(letter - reach, 0), min(letter + reach, len(self.letters.text)) + 1)
        return [place for place in near if self._is_word_edge(place)] or [letter]

    def _is_word_edge(self, letter: int) -> bool:
        places = self.letters.places
        return letter in (0, len(places)) or self.text[places[letter - 1] + 1 : places[letter]] not in ("", "'", "’")


def choose(places: list[Match]) -> Match:
    """The first of these, which are best first, unless another fits as well."""
    best, *others = places
    rival = best.score - (TIE if best.score < 100 else 0)
    is_tied = any(other.score >= rival and other.omissions <= best.omissions for other in others)
    return Match(AMBIGUOUS, best.score) if is_tied else best


def _chain(runs: np.ndarray, length: int) -> list[Run]:
    """The longest run, and the runs around it that keep the quote's order."""
    chain = [Run(*runs[0].tolist())]
    near = list(map(Run._make, runs[np.abs(runs[:, 2] - chain[0].shift) <= LONGEST_OMISSION + length].tolist()))
    # Sure runs that need no omission come first, or two places with the same words would be chained into one.
    near.sort(key=lambda run: run.end - run.start < SURE_RUN or abs(run.shift - chain[0].shift) > DRIFT)
    for run in near[1:]:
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
