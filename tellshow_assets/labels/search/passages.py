"""The passage that leads up to a quote: its paragraph and those before it, within its chapter and a number of words."""

from bisect import bisect
from collections.abc import Sequence
from hashlib import sha256
from itertools import accumulate
from typing import Any

from tellshow_assets.corpus.document import Chapter, word_count
from tellshow_assets.corpus.passages import CUTS

BREAK = "\n\n"


class BookText:
    """A book as one string, in which quotes and passages are spans."""

    def __init__(self, chapters: Sequence[Chapter]) -> None:
        paragraphs = [paragraph for chapter in chapters for paragraph in chapter.paragraphs]
        self.text = BREAK.join(paragraphs)
        self._titles = [chapter.title for chapter in chapters]
        # Each chapter's first paragraph; and the characters and the words before each paragraph.
        self._firsts = list(accumulate((len(chapter.paragraphs) for chapter in chapters), initial=0))
        self._starts = list(accumulate((len(paragraph) + len(BREAK) for paragraph in paragraphs), initial=0))
        self._words_before = list(accumulate(map(word_count, paragraphs), initial=0))

    def _paragraph(self, place: int) -> int:
        return bisect(self._starts, place) - 1

    def word_at(self, place: int) -> int:
        """The number of the word that holds a character, from 1."""
        paragraph = self._paragraph(place)
        return self._words_before[paragraph] + self.text.count(" ", self._starts[paragraph], place) + 1

    def words(self, start: int, end: int) -> int:
        return self.word_at(end) - self.word_at(start) + 1

    def passage(self, start: int, end: int, limit: int, *, is_whole: bool = False) -> dict[str, Any]:
        """The row of `passages` for a quote's span, but for its book and position.

        A span that `is_whole` is a passage already, and stays as it is if it fits.
        """
        chapter = bisect(self._firsts, self._paragraph(end - 1)) - 1
        opening = self._starts[self._firsts[chapter]]
        start = max(start, opening)
        if is_whole:
            start, end = self._widen(start, end)
        if not is_whole or self.words(start, end) > limit:
            end = self._close(start, end, limit)
            start = self._open(opening, start, end, limit)
        text, words = self.text[start:end], self.words(start, end)
        return {
            "passage_id": "q" + sha256(text.encode()).hexdigest()[:16],
            "kind": "quote",
            "place": (self.word_at(start) - 1 + words / 2) / self._words_before[-1],
            "chapter": chapter + 1,
            "chapter_title": self._titles[chapter],
            "words": words,
            "text": text,
        }

    def _widen(self, start: int, end: int) -> tuple[int, int]:
        """With the punctuation at both ends."""
        while start and not self.text[start - 1].isspace():
            start -= 1
        while end < len(self.text) and not self.text[end].isspace():
            end += 1
        return start, end

    def _close(self, start: int, end: int, limit: int) -> int:
        """The end of the quote's paragraph or, if that is too long, of its sentence or clause."""
        last = self._starts[self._paragraph(end) + 1] - len(BREAK)
        if self.words(self._starts[self._paragraph(start)], last) <= limit:
            return last
        room = limit if self.words(start, end) <= limit else self.words(start, end) + limit // 2
        cuts = (cut.search(self.text, end, last) for cut in CUTS)
        ends = [found.end() - 1 if found else last for found in cuts]
        return next((each for each in ends if self.words(start, each) <= room), ends[-1])

    def _open(self, opening: int, start: int, end: int, limit: int) -> int:
        """The earliest paragraph that fits; or the earliest sentence, if whole paragraphs give under half the words."""
        if self.words(opening, end) <= limit:
            return opening
        far = self._starts[bisect(self._words_before, self.word_at(end) - limit - 1) - 1]  # a word too far, at least
        too_far = self.text[far:end].replace(BREAK, " \n").rsplit(" ", limit)[0]
        earliest = far + len(too_far)  # the gap before the earliest word that fits
        start = start if start > earliest else (earliest + end) // 2  # the quote itself is too long
        paragraph = self.text.find(BREAK, earliest, start) + len(BREAK)
        has_paragraph = paragraph > earliest + 1
        if has_paragraph and 2 * self.words(paragraph, end) >= limit:
            return paragraph
        for cut in CUTS:
            after = (found.end() for found in cut.finditer(self.text, max(earliest - 4, opening), start + 1))
            starts = [place for place in after if earliest < place <= start] + [paragraph] * has_paragraph
            if starts:
                return min(starts)
        return earliest + 1
