"""Finding a passage that is known only by its two ends and its length."""

from rapidfuzz import fuzz

from tellshow_assets.labels.quote import MATCHED, NOT_FOUND
from tellshow_assets.labels.search.letters import Letters
from tellshow_assets.labels.search.matching import THRESHOLD, Finder, Match, choose

LEEWAY = 0.15  # of the stated length, since editions differ
LONGEST_WORD = 10  # characters, on average over a passage


def find_passage(finder: Finder, opening: str, closing: str, length: int) -> Match:
    """Start from each end in turn, since the other may be too short or too common to be placed alone."""
    reach = length * LONGEST_WORD
    ends = [(first, _near(finder, closing, first.start, first.start + reach)) for first in finder.places(opening)]
    ends += [(_near(finder, opening, last.end - reach, last.end), last) for last in finder.places(closing)]
    fitting = [
        Match(MATCHED, min(first.score, last.score), first.start, last.end)
        for first, last in ends
        if first.status == last.status == MATCHED and _has_length(finder.text[first.start : last.end], length)
    ]
    if not fitting:
        return Match(NOT_FOUND)
    best = max(fitting, key=lambda match: match.score)
    return choose([best, *(match for match in fitting if match.end <= best.start or best.end <= match.start)])


def _near(finder: Finder, words: str, start: int, end: int) -> Match:
    first, after = finder.letters.places.searchsorted([start, end]).tolist()
    wanted = Letters(words).text
    found = fuzz.partial_ratio_alignment(wanted, finder.letters.text[first:after], score_cutoff=THRESHOLD)
    if not (wanted and found):
        return Match(NOT_FOUND)
    return Match(MATCHED, found.score, *finder.whole_words(wanted, first + found.dest_start, first + found.dest_end))


def _has_length(passage: str, length: int) -> bool:
    """In words or in characters, since the file doesn't say which."""
    return any(abs(found - length) <= LEEWAY * length for found in (len(passage.split()), len(passage)))
