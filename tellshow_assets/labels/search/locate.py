"""From quotes and books to matches and passages, with one book in memory at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from tellshow_assets.core.digests import digest
from tellshow_assets.core.progress import track
from tellshow_assets.labels.quote import AMBIGUOUS, MATCHED, NO_BOOK, NOT_FOUND, Quote
from tellshow_assets.labels.search.ends import find_passage
from tellshow_assets.labels.search.letters import Sieve
from tellshow_assets.labels.search.linking import Book, Catalogue
from tellshow_assets.labels.search.matching import Finder, Match
from tellshow_assets.labels.search.passages import BookText

Row = dict[str, Any]


class Search:
    """The search of some books for some quotes. A quote with neither title nor author may be in any book."""

    def __init__(self, quotes: Sequence[Quote], books: Sequence[Book], limit: int) -> None:
        self._quotes, self._limit = quotes, limit
        self._unnamed = [quote for quote in quotes if not (quote.title or quote.author)]
        self._shared = digest(limit, [(quote.quote_id, quote.length) for quote in self._unnamed])
        catalogue = Catalogue(books)
        self._links = {named: catalogue.link(*named) for named in {(quote.title, quote.author) for quote in quotes}}
        self.by_book: dict[str, list[Quote]] = {book.book_id: [] for book in books if self._unnamed}
        for quote in quotes:
            for book_id in self._links[quote.title, quote.author]:
                self.by_book.setdefault(book_id, []).append(quote)

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve([(quote.text, quote.closing or "") for quote in self._unnamed])

    def fingerprint(self, book_id: str) -> str:
        """Of all that `in_book` depends on, but for the book's text."""
        return digest(self._shared, sorted(quote.quote_id for quote in self.by_book[book_id]))

    def in_book(self, book_id: str, book: BookText) -> dict[str, Row]:
        """What `quote_matches` says of each quote, with its passage under `passage`, unless it isn't found."""
        finder = Finder(book.text)
        likely = [self._unnamed[number] for number in self._sieve.likely(finder.letters)] if self._unnamed else []
        matches = ((quote, _find(finder, quote)) for quote in [*self.by_book[book_id], *likely])
        return {
            quote.quote_id: _describe(book, quote, match, self._limit)
            for quote, match in matches
            if match.status != NOT_FOUND
        }

    def rows(self, in_book: Callable[[str], dict[str, Row]]) -> tuple[list[Row], list[Row]]:
        """The rows of `quote_matches` and of `passages`, given the result of `in_book` for a book's id."""
        found: dict[str, Row] = {}
        for book_id in track(sorted(self.by_book), len(self.by_book), "Finding quotes"):
            for quote_id, row in in_book(book_id).items():
                found[quote_id] = _better(found.get(quote_id), row | {"book_id": book_id})
        matches = [
            (found.get(quote.quote_id) or self._miss(quote)) | {"quote_id": quote.quote_id} for quote in self._quotes
        ]
        return matches, _take_passages(matches)

    def _miss(self, quote: Quote) -> Row:
        books = self._links[quote.title, quote.author]
        status = NO_BOOK if (quote.title or quote.author) and not books else NOT_FOUND
        return {"status": status, "book_id": books[0] if len(books) == 1 else None}


def _find(finder: Finder, quote: Quote) -> Match:
    if quote.closing and quote.length:
        return find_passage(finder, quote.text, quote.closing, quote.length)
    return finder.find(quote.text)


def _describe(book: BookText, quote: Quote, match: Match, limit: int) -> Row:
    if match.status != MATCHED:
        return {"status": match.status, "score": match.score or None}
    return {
        "status": MATCHED,
        "score": match.score,
        "first_word": book.word_at(match.start),
        "last_word": book.word_at(match.end - 1),
        "omissions": match.omissions,
        "span": book.text[match.start : match.end],
        "passage": book.passage(match.start, match.end, limit, is_whole=bool(quote.closing)),
    }


def _better(earlier: Row | None, row: Row) -> Row:
    """Of two books that a quote may be from, the one that has it."""
    if earlier is None:
        return row
    if earlier["score"] == row["score"]:
        return {"status": AMBIGUOUS if row["score"] else row["status"], "score": row["score"]}
    return max(earlier, row, key=lambda each: each["score"] or 0)


def _take_passages(matches: Iterable[Row]) -> list[Row]:
    """Move the passages out of the matches, each once, numbered through their books."""
    passages: dict[tuple[str, str], Row] = {}
    ids: Counter[str] = Counter()
    positions: Counter[str] = Counter()
    matched = [match for match in matches if match["status"] == MATCHED]
    for match in sorted(matched, key=lambda match: (match["book_id"], match["passage"]["place"])):
        passage, book_id = match.pop("passage"), match["book_id"]
        name = passage["passage_id"]
        if (book_id, name) not in passages:
            ids[name] += 1  # two books may share a passage
            positions[book_id] += 1
            unique = name if ids[name] == 1 else f"{name}-{ids[name]}"
            passages[book_id, name] = passage | {
                "passage_id": unique,
                "book_id": book_id,
                "position": positions[book_id],
            }
        match["passage_id"] = passages[book_id, name]["passage_id"]
    return list(passages.values())
