"""Which of the study's books a quote's title and author mean."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from rapidfuzz import fuzz, process

from tellshow_assets.sheets.sheet import name_key

SAME_TITLE, SAME_NAME = 90, 80  # indel similarity
_SUBTITLE = re.compile(r"[:;(\[]|,\s*(?:or|and|complete)\b|\s[-–—]\s|\sand (?:other|selected)\b", re.IGNORECASE)
_SLIGHT = {"the", "a", "an", "and", "der", "die", "das", "le", "la", "les"}
_SPELT_OUT = {"dr": "doctor", "mr": "mister", "st": "saint"}
_NO_NAMES = {"jr", "sr", "sir", "von", "van", "der", "del", "pere", "fils", "aka", "unknown", "anonymous"}


class Book(NamedTuple):
    book_id: str
    title: str
    author: str | None


class Catalogue:
    """The books' titles and authors, as they are compared."""

    def __init__(self, books: Iterable[Book]) -> None:
        self._books = list(books)
        self._names = [_names(book.author) for book in self._books]
        self._mains = [" ".join(_words(_main_title(book.title))) for book in self._books]
        self._exact: dict[str, list[int]] = {}
        for number, book in enumerate(self._books):
            for key in {_key(book.title), _key(book.book_id), _key(PurePosixPath(book.book_id).name)}:
                self._exact.setdefault(key, []).append(number)

    def link(self, title: str | None, author: str | None) -> list[str]:
        """The books that fit best. Without a title, those are all the author's."""
        names = _names(author)
        if not title:
            found = [number for number, theirs in enumerate(self._names) if _same_person(names, theirs)]
            return [self._books[number].book_id for number in found]
        for numbers, needs_author in self._candidates(title):
            found = [number for number in numbers if _same_person(names, self._names[number])]
            if not found and not needs_author:
                found = [number for number in numbers if not (names and self._names[number])]
            if found:
                return [self._books[number].book_id for number in sorted(found)]
        # A pen name hides the author, but the quote must still be found in the book.
        return [self._books[number].book_id for number in self._exact.get(_key(title), [])]

    def _candidates(self, title: str) -> Iterable[tuple[list[int], bool]]:
        """Ever looser likenesses of title, and whether each needs the author to bear it out."""
        yield self._exact.get(_key(title), []), False
        main = " ".join(_words(_main_title(title)))
        for scorer, cutoff, needs_author in ((fuzz.ratio, SAME_TITLE, False), (fuzz.token_set_ratio, 95, True)):
            alike = process.extract(main, self._mains, scorer=scorer, score_cutoff=cutoff, limit=None)
            yield [number for *_, number in alike], needs_author


def _main_title(title: str) -> str:
    return _SUBTITLE.split(title)[0] or title


def _words(text: str) -> list[str]:
    words = [name_key(word) for word in re.split(r"[\s\-–—_.,/]+", text)]
    return [_SPELT_OUT.get(word, word) for word in words if word and word not in _SLIGHT] or [text]


def _key(title: str) -> str:
    return "".join(_words(title))


def _names(author: str | None) -> list[str]:
    """An author's names without initials, the surname last."""
    surname_first = ",".join(reversed((author or "").split(",")[:2]))
    return [word for word in _words(surname_first) if len(word) > 1 and word.isalpha() and word not in _NO_NAMES]


def _same_person(one: list[str], other: list[str]) -> bool:
    """Whether either's surname is among the other's names."""
    pairs = ((one, other), (other, one)) if one and other else ()
    return any(fuzz.ratio(names[-1], name) >= SAME_NAME for names, others in pairs for name in others)
