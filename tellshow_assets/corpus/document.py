"""What every format is read into."""

from dataclasses import dataclass, field


def word_count(paragraph: str) -> int:
    return paragraph.count(" ") + 1


@dataclass(frozen=True)
class Chapter:
    """A run of paragraphs under one heading. A paragraph is NFC text with single spaces and no line break."""

    title: str | None
    paragraphs: list[str]
    ready_made: bool = False  # each paragraph is a passage of the user's, never to be joined to the next


@dataclass(frozen=True)
class Document:
    """One file's story, and what the file says of itself. What it doesn't say is None."""

    chapters: list[Chapter]
    title: str | None = None
    author: str | None = None
    year: int | None = None  # of first publication, never of an edition
    language: str | None = None  # ISO 639-1
    identifier: str | None = None  # Gutenberg's number or TEI's xml:id
    left_out: list[str] = field(default_factory=list)  # one reason for each sizeable part that was dropped
