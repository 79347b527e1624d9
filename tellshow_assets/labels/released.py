"""The passages that Lucy et al. (2025) released, which are known only by their ends and their length."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from tellshow_assets.corpus.formats.files import decode, load
from tellshow_assets.errors import UnreadableError
from tellshow_assets.labels.letters import Letters
from tellshow_assets.labels.matching import THRESHOLD, Finder, Match, choose
from tellshow_assets.labels.quote import MATCHED, NOT_FOUND, Quote, tidy, tidy_tags
from tellshow_assets.sheets import Problem

LEEWAY = 0.15  # of the stated length, since editions differ
LONGEST_WORD = 10  # characters, on average over a passage
_LENGTH = re.compile(r"[1-9][0-9]{0,5}(?:\.0)?")
_SHAPE = "passage_start and passage_end as text, passage_len as a number, and tags or themes by source"


def read_released(path: Path, name: str, encoding: str | None = None) -> tuple[list[Quote], list[Problem]]:
    """One quote for each passage and source."""
    try:
        passages = json.loads(decode(load(path), encoding))
        json.dumps(passages, ensure_ascii=False).encode()  # half of an escaped emoji could never be stored
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"This isn't valid JSON ({error}). With one quote a line, name it .jsonl.") from error
    if not (isinstance(passages, dict) and any(isinstance(each, dict) for each in passages.values())):
        raise UnreadableError(f"A .json file must be keyed by passage id, each with {_SHAPE}. Save quotes as a table.")
    quotes, problems = [], []
    for key, passage in passages.items():
        found = list(_quotes(passage, name)) if _is_passage(passage) else []
        quotes += found
        if not found:
            problems.append(Problem(name, None, f"Passage {key} needs {_SHAPE}."))
    return quotes, problems


def _is_passage(passage: Any) -> bool:
    return (
        isinstance(passage, dict)
        and all(isinstance(end := passage.get(key), str) and end.strip() for key in ("passage_start", "passage_end"))
        and bool(_LENGTH.fullmatch(str(passage.get("passage_len"))))
        and all(isinstance(passage.get(key) or {}, dict) for key in ("tags", "themes"))
    )


def _quotes(passage: dict[str, Any], name: str) -> Iterator[Quote]:
    tags, themes = passage.get("tags") or {}, passage.get("themes") or {}
    opening, closing = tidy(passage["passage_start"]), tidy(passage["passage_end"])
    for source in tags | themes:
        own_tags, own_themes = _listed(tags.get(source)), _listed(themes.get(source))
        if own_tags or own_themes:
            length = int(float(passage["passage_len"]))
            yield Quote(opening, None, None, own_tags, source.lower(), name, None, closing, length, own_themes)


def _listed(given: object) -> tuple[str, ...]:
    return tidy_tags(str(each) for each in (given if isinstance(given, list | dict) else [given]) if each)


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
