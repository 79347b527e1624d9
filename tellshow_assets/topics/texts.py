"""A text to be modelled, and how it is split into words."""

from dataclasses import dataclass, field
from functools import cached_property
from sys import intern

import regex

from tellshow_assets.topics.tagging import Tags

CAPITALISED = regex.compile(r"\p{Lu}[\p{L}\p{M}]+")
# The capital comes first, since looking behind from every letter is slow.
MID_SENTENCE = regex.compile(r"\p{Lu}(?<=(?:[\p{Ll},;] |\b(?:Mrs?|Dr|St)\. )(?:\p{L}['’])?.)\p{Ll}[\p{L}\p{M}]*")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’]\p{L}[\p{L}\p{M}]*)*")


@dataclass
class Text:
    """A passage or a retelling."""

    passage_id: str
    book_id: str
    language: str
    text: str
    tags: Tags = field(default_factory=lambda: Tags(entities=[], lemmas=None))

    @cached_property
    def words(self) -> list[str]:
        return list(map(intern, split_words(self.text)))  # or each use of a word would be a string of its own


def split_words(text: str) -> list[str]:
    """Whole words as they are written. Of `Anna's` or `l'amour` the main part stays, and of `don't` nothing."""
    return [main for word in _WORD.findall(text) if (main := word if word.isalpha() else _main_part(word))]


def _main_part(word: str) -> str:
    parts = word.replace("’", "'").split("'")
    return "" if "n't" in "'".join(parts).lower() else max(parts, key=len)
