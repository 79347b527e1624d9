"""What every source of labels is read into."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tellshow_assets.digests import digest


@dataclass(frozen=True)
class Quote:
    text: str
    title: str | None
    author: str | None
    tags: tuple[str, ...]
    source: str
    file: str  # or address
    line: int | None = None
    # For a passage that is known by its ends alone: `text` opens it, and this closes it after so many words.
    closing: str | None = None
    words: int | None = None

    @property
    def quote_id(self) -> str:
        return "t" + digest(self.source, self.title, self.author, self.text, self.closing)[:16]


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def tidy_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (tidy(tag).lower() for tag in tags))))


def tag_key(tag: str) -> str:
    """What is compared of a tag, so that `Women's Roles` is `womens-roles` and `&` is `and`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", tag).replace("&", " and ").casefold())) or tag


def merge_repeats(quotes: Iterable[Quote]) -> list[Quote]:
    """A quote that one source gives several times is one quote, with all its tags."""
    merged: dict[str, Quote] = {}
    for quote in quotes:
        first = merged.get(quote_id := quote.quote_id)
        merged[quote_id] = replace(first, tags=tidy_tags(first.tags + quote.tags)) if first else quote
    return list(merged.values())
