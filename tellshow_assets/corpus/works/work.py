"""A work, and how its title and file name say which volume of a novel it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from tellshow_assets.corpus.metadata.join import Metadata
from tellshow_assets.corpus.metadata.numbers import parse_number

# Not Part, Book or Teil, which also number sequels: Henry IV, Part 2 is a play of its own.
VOLUME = r"(?:volumen?|vol|band|bd|tome|tomo|deel)"
NUMBER = r"(?P<number>\d+(?:st|nd|rd|th|er|e)?|(?<![^\W\d])[^\W\d]+)"
OUT_OF = r"(?:\W*(?:of|von|sur|/)\s*(?P<total>\d+|[ivx]+|two|three|four|five|six)\b)?"
MARKERS = [
    re.compile(rf"(?<![^\W\d]){VOLUME}\.?\s*(?:the\s+|-)?{NUMBER}\b{OUT_OF}", re.IGNORECASE),  # Vol. II
    re.compile(rf"\b{NUMBER}\.?\s+{VOLUME}\b{OUT_OF}", re.IGNORECASE),  # Zweiter Band
]


@dataclass(frozen=True)
class Work:
    """One book of the study."""

    files: tuple[str, ...]  # several, in reading order, if it comes in volumes
    metadata: Metadata


class Volume(NamedTuple):
    """A title or file name, split into the novel's name and its volume marker."""

    name: str
    number: int
    total: int | None


def split_volume(text: str) -> Volume | None:
    """Emma, 2 and 3 for `Emma, Volume 2 (of 3)`. None if there is no volume marker."""
    text = text.replace("_", " ")
    for match in (match for marker in MARKERS for match in marker.finditer(text)):
        if (number := parse_number(match["number"])) is not None:
            around = text[: match.start()].rstrip(" ,.;:([-–—"), text[match.end() :].lstrip(" ,.;:)]-–—")
            return Volume(": ".join(filter(None, around)), number, parse_number(match["total"] or ""))
    return None


def volume_of(work: Work) -> Volume | None:
    """Which volume of what a file is: by the user's table, else its title, else its name."""
    if len(work.files) > 1:
        return None
    book = work.metadata
    stem = PurePosixPath(work.files[0]).stem
    in_title, in_name = split_volume(book.title or ""), split_volume(stem)
    marked = in_title or in_name
    name = book.work or (in_title.name if in_title else book.title) or (in_name.name if in_name else stem)
    if book.volume is not None:
        return Volume(name, book.volume, None)
    return marked and marked._replace(name=name)


def merge_metadata(books: Sequence[Metadata]) -> Metadata:
    """Each value from the first file that has one, where files in the user's table come first."""
    books = sorted(books, key=lambda book: not book.listed)
    known = {name: value for book in books[::-1] for name, value in vars(book).items() if value is not None}
    further = {name: value for book in books[::-1] for name, value in book.further.items()}
    return replace(Metadata(**known), further=further)
