"""From quotes and books to matches and passages, with one book in memory at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tellshow_assets.labels.linking import Book, Catalogue
from tellshow_assets.labels.matching import AMBIGUOUS, MATCHED, NO_BOOK, Finder, Match
from tellshow_assets.labels.passages import BookText
from tellshow_assets.labels.quote import Quote
from tellshow_assets.progress import track

Row = dict[str, Any]


def quotes_by_book(quotes: Iterable[Quote], books: Iterable[Book]) -> dict[str, list[Quote]]:
    catalogue = Catalogue(books)
    links: dict[tuple[str | None, str | None], list[str]] = {}
    by_book = defaultdict(list)
    for quote in quotes:
        if (named := (quote.title, quote.author)) not in links:
            links[named] = catalogue.link(*named)
        for book_id in links[named]:
            by_book[book_id].append(quote)
    return dict(sorted(by_book.items()))


def search_book(book: BookText, quotes: Iterable[Quote], limit: int) -> list[Row]:
    """For each quote, what `quote_matches` says of it, with its passage under `passage`."""
    finder = Finder(book.text)
    return [_describe(book, finder.find(quote.text), limit) for quote in quotes]


def _describe(book: BookText, match: Match, limit: int) -> Row:
    if match.status != MATCHED:
        return {"status": match.status, "score": match.score}
    return {
        "status": MATCHED,
        "score": match.score,
        "first_word": book.word_at(match.start),
        "last_word": book.word_at(match.end - 1),
        "omissions": match.omissions,
        "span": book.text[match.start : match.end],
        "passage": book.passage(match.start, match.end, limit),
    }


def locate(
    quotes: Sequence[Quote], books: Iterable[Book], search: Callable[[str, list[Quote]], list[Row]]
) -> tuple[list[Row], list[Row]]:
    """The rows of `quote_matches` and `passages`. `search` does `search_book` for a book's id."""
    found = defaultdict(list)
    by_book = quotes_by_book(quotes, books)
    for book_id, linked in track(by_book.items(), len(by_book), "Finding quotes"):
        for quote, row in zip(linked, search(book_id, linked), strict=True):
            found[quote.quote_id].append(row | {"book_id": book_id})
    matches = [_best(found[quote.quote_id]) | {"quote_id": quote.quote_id} for quote in quotes]
    return matches, _take_passages(matches)


def _best(rows: list[Row]) -> Row:
    """Of the books that a quote may be from, the one that has it."""
    best, *others = sorted(rows, key=lambda row: -(row["score"] or 0)) or [{"status": NO_BOOK}]
    if others and best["score"] and best["score"] == others[0]["score"]:
        return {"status": AMBIGUOUS, "score": best["score"]}
    return best


def _take_passages(matches: list[Row]) -> list[Row]:
    """Move the passages out of the matches, each once, numbered through their books."""
    passages: dict[tuple[str, str], Row] = {}
    ids: Counter[str] = Counter()
    positions: Counter[str] = Counter()
    matched = [match for match in matches if match["status"] == MATCHED]
    for match in sorted(matched, key=lambda match: (match["book_id"], match["passage"]["place"])):
        passage, book_id = match.pop("passage"), match["book_id"]
        if (key := (book_id, name := passage["passage_id"])) not in passages:
            ids[name] += 1  # two books may share a passage
            positions[book_id] += 1
            unique = name if ids[name] == 1 else f"{name}-{ids[name]}"
            passages[key] = passage | {"passage_id": unique, "book_id": book_id, "position": positions[book_id]}
        match["passage_id"] = passages[key]["passage_id"]
    return list(passages.values())
