"""Finding the book or passage that an id in a user's table means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from tellshow_assets.corpus.metadata.partners import FileIndex
from tellshow_assets.sheets.sheet import name_key


class Items:
    def __init__(self, books: pd.DataFrame, passages: pd.DataFrame, moved: Mapping[str, str]) -> None:
        """`books` has a book_id and title for each file, and whether that `is_former`. `passages` has a passage_id and
        book_id, and `moved` today's id for earlier ones."""
        self._moved = moved
        self.passages: dict[str, str] = dict(zip(passages["passage_id"], passages["book_id"], strict=True))
        self.books = set(books["book_id"])
        self._book_of_file = dict(zip(books["file"], books["book_id"], strict=True))
        former, now = books["file"][books["is_former"]], books["file"][~books["is_former"]]
        self._files = FileIndex(dict.fromkeys(now), {file: file for file in former})
        self._titled: dict[str, set[str]] = defaultdict(set)
        for title, book_id in zip(books["title"], books["book_id"], strict=True):
            self._titled[name_key(title)].add(book_id)

    def find(self, typed: str) -> str:
        """A passage's id, a book's id by its file or title, or else the id as it is."""
        if typed in self.books or not name_key(typed):
            return typed
        if (passage_id := self._moved.get(typed.lower(), typed.lower())) in self.passages:
            return passage_id
        fits = {self._book_of_file[file] for file in self._files.named(typed)} or self._titled[name_key(typed)]
        return next(iter(fits)) if len(fits) == 1 else typed

    def find_all(self, typed: Iterable[str]) -> list[str]:
        typed = list(typed)
        found = {each: self.find(each) for each in set(typed)}
        return [found[each] for each in typed]

    def book_of(self, item: str) -> str | None:
        return item if item in self.books else self.passages.get(item)
