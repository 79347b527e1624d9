"""What a format's reader hands over: the file's headings and paragraphs in order, with nothing judged yet."""

import unicodedata
from dataclasses import dataclass, field

from tellshow_assets.corpus.document import word_count

_SIZEABLE = 100  # words
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"  # soft hyphen, zero-width space, word joiner, byte order mark
_OLD_LETTERS = {"ſ": "s", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_OLD_LETTERS |= {"ꝛ": "r", "\u0364": "\u0308"}  # Fraktur's round r, and its small e for the umlaut
_HYPHENS = {"\u2010": "-", "\u2011": "-"}
_REPLACEMENTS = dict.fromkeys(_INVISIBLE, "") | _OLD_LETTERS | _HYPHENS


@dataclass(slots=True)
class Block:
    """A paragraph (level 0) or a heading (level 1 is the outermost). Its text has single spaces."""

    text: str
    level: int = 0
    words: int = field(init=False)

    def __post_init__(self) -> None:
        self.words = word_count(self.text)


@dataclass
class Draft:
    """A file's blocks, licence and front matter included, and what its own metadata says."""

    blocks: list[Block]
    title: str | None = None
    author: str | None = None
    year: int | None = None
    language: str | None = None
    identifier: str | None = None
    left_out: list[str] = field(default_factory=list)
    likely_title: str | None = None  # used only where neither `title` nor a header gives one


def plain_letters(text: str) -> str:
    """NFC text without ligatures, long s or invisible characters."""
    if text.isascii():
        return text
    for old, new in _REPLACEMENTS.items():
        text = text.replace(old, new)
    return unicodedata.normalize("NFC", text)


def tidy(text: str) -> str:
    """Text as a Block holds it."""
    return " ".join(plain_letters(text).split())


def count_words(blocks: list[Block]) -> int:
    return sum(block.words for block in blocks)


def note_left_out(left_out: list[str], what: str, words: int) -> None:
    if words >= _SIZEABLE:
        left_out.append(f"Left out {what} ({words:,} words).")
