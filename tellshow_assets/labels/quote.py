"""What every source of labels is read into, and what can become of it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from tellshow_assets.core.digests import digest

MATCHED, TOO_SHORT, AMBIGUOUS, NOT_FOUND, NO_BOOK = "matched", "too short", "ambiguous", "not found", "no book"
STATUSES = (MATCHED, TOO_SHORT, AMBIGUOUS, NOT_FOUND, NO_BOOK)


@dataclass(frozen=True)
class Quote:
    text: str
    title: str | None
    author: str | None
    tags: tuple[str, ...]
    source: str
    file: str  # or address
    line: int | None = None
    # For a passage that is known by its ends alone: `text` opens it, and this closes it after `length` words.
    closing: str | None = None
    length: int | None = None
    themes: tuple[str, ...] = ()  # if the source has recoded its tags itself

    @cached_property
    def quote_id(self) -> str:
        return "t" + digest(self.source, self.title, self.author, self.text, self.closing)[:16]


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def tidy_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (tidy(tag).lower() for tag in tags))))


def tag_key(tag: str) -> str:
    """What is compared of a tag, so that `Women's Roles` is `womens-roles` and `&` is `and`."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", tag)).replace("&", " and ").casefold()
    return " ".join(re.findall(r"[^\W_]+", plain)) or tag


def merge_repeats(quotes: Iterable[Quote]) -> list[Quote]:
    """A quote that one source gives several times is one quote, with all its tags."""
    repeats: dict[str, list[Quote]] = defaultdict(list)
    for quote in quotes:
        repeats[quote.quote_id].append(quote)
    return [
        replace(
            same[0],
            tags=tidy_tags(tag for quote in same for tag in quote.tags),
            themes=tidy_tags(theme for quote in same for theme in quote.themes),
        )
        for same in repeats.values()
    ]
