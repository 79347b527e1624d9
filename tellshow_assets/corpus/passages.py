"""Cutting a book into passages: whole paragraphs up to a number of words, never across a chapter."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256

import pandas as pd

from tellshow_assets.corpus.document import Chapter, word_count

_ABBREVIATIONS = "Mr Mrs Ms Dr St Mme Mlle Messrs Prof Rev Capt Col Gen Lt Hr Fr Frl"
_SENTENCE_END = re.compile(
    r"[.!?…]"
    + "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS.split())
    + r"(?<!\b[A-HJ-Z]\.)[\"'”’“»«)\]]* (?![a-zà-öø-ÿ])"
)
# Where to cut a text that is too long, best first.
CUTS = (_SENTENCE_END, re.compile(r"[;:] "), re.compile(r"[,—] "), re.compile(" "))


def cut_paragraphs(paragraphs: Iterable[str], limit: int) -> list[tuple[str, int]]:
    """Each passage's text and number of words."""
    pieces = (piece for paragraph in paragraphs for piece in _shorten(paragraph, limit))
    return list(_pack(pieces, limit, "\n\n"))


def _cut_chapter(chapter: Chapter, limit: int) -> list[tuple[str, int]]:
    runs = [[paragraph] for paragraph in chapter.paragraphs] if chapter.ready_made else [chapter.paragraphs]
    return [passage for run in runs for passage in cut_paragraphs(run, limit)]


def _shorten(text: str, limit: int, level: int = 0) -> Iterator[tuple[str, int]]:
    words = word_count(text)
    if words <= limit:
        yield text, words
        return
    ends = [match.end() for match in CUTS[level].finditer(text)]
    parts = (text[start:end].rstrip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    yield from _pack((piece for part in parts for piece in _shorten(part, limit, level + 1)), limit, " ")


def _pack(pieces: Iterable[tuple[str, int]], limit: int, between: str) -> Iterator[tuple[str, int]]:
    texts: list[str] = []
    total = 0
    for text, words in pieces:
        if total + words > limit:
            yield between.join(texts), total
            texts, total = [], 0
        texts.append(text)
        total += words
    if texts:
        yield between.join(texts), total


def cut_books(books: Iterable[tuple[str, Sequence[Chapter]]], limit: int) -> pd.DataFrame:
    """The rows of `passages`, from each book's id and chapters."""
    rows: list[Mapping[str, object]] = []
    seen: Counter[str] = Counter()
    for book_id, chapters in books:
        cuts = [
            (number, chapter.title, text, words)
            for number, chapter in enumerate(chapters, start=1)
            for text, words in _cut_chapter(chapter, limit)
        ]
        length, before = sum(words for *_, words in cuts), 0
        for position, (chapter, title, text, words) in enumerate(cuts, start=1):
            fingerprint = sha256(text.encode()).hexdigest()[:16]
            seen[fingerprint] += 1
            rows.append(
                {
                    # The letter keeps spreadsheets from reading an id as a number.
                    "passage_id": f"p{fingerprint}" + (f"-{seen[fingerprint]}" if seen[fingerprint] > 1 else ""),
                    "book_id": book_id,
                    "kind": "chunk",
                    "position": position,
                    "place": (before + words / 2) / length,
                    "chapter": chapter,
                    "chapter_title": title,
                    "words": words,
                    "text": text,
                }
            )
            before += words
    return pd.DataFrame(rows)
