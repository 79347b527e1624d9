"""Finding a study's quotes, beside rapidfuzz's partial_ratio_alignment over the whole book."""

import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

from rapidfuzz import fuzz, utils

from benchmarks.measuring import corpus_folder, show
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.folders import files_under
from tellshow_assets.corpus.library import read_library
from tellshow_assets.corpus.shelf import book_files, load_chapters, metadata_files
from tellshow_assets.labels.quote import MATCHED, Quote, merge_repeats
from tellshow_assets.labels.search.linking import Book, Catalogue
from tellshow_assets.labels.search.locate import Search
from tellshow_assets.labels.search.matching import THRESHOLD, Finder
from tellshow_assets.labels.search.passages import BookText
from tellshow_assets.labels.sources.files import read_files

SUBSET = 300  # quotes to search for in the slow way


def load_books(folder: Path) -> dict[Book, list]:
    with tempfile.TemporaryDirectory() as scratch, closing(Cache(Path(scratch) / "cache.sqlite")) as cache:
        tables = metadata_files(folder, None)
        return {
            Book(book.book_id, book.title, book.metadata.author): [
                chapter for volume in book.volumes.values() for chapter in load_chapters(volume.digest, cache)
            ]
            for book in read_library(book_files(folder, tables), tables, None, cache).books
        }


def plain(text: str) -> str:
    return " ".join(utils.default_process(text).split())


def whole_book(pairs: list[tuple[Quote, str]], chapters: dict[str, list]) -> tuple[float, int]:
    """The seconds and the matches. Preparing the books isn't counted, though it is counted for tellshow."""
    texts = {book_id: plain(BookText(chapters[book_id]).text) for book_id in {book_id for _, book_id in pairs}}
    started = time.process_time()
    found = [
        fuzz.partial_ratio_alignment(plain(q.text), texts[book_id], score_cutoff=THRESHOLD) for q, book_id in pairs
    ]
    return time.process_time() - started, sum(each is not None and each.score > THRESHOLD for each in found)


def in_strangers(quotes: list[Quote], books: list[Book], chapters: dict[str, list]) -> tuple[int, int]:
    """The searches and the matches, with each quote in one random book by another author."""
    catalogue, draw = Catalogue(books), random.Random(1)
    by_book: dict[str, list[Quote]] = {}
    for quote in quotes:
        own = {*catalogue.link(None, quote.author), *catalogue.link(quote.title, quote.author)}
        by_book.setdefault(draw.choice([book.book_id for book in books if book.book_id not in own]), []).append(quote)
    finders = ((Finder(BookText(chapters[book_id]).text), own) for book_id, own in by_book.items())
    return len(quotes), sum(finder.find(quote.text).status == MATCHED for finder, own in finders for quote in own)


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.2%})"


def main(folder: Path) -> None:
    books = load_books(folder)
    chapters = {book.book_id: each for book, each in books.items()}
    quotes = merge_repeats(read_files(files_under(folder / "labels"), {}).quotes)
    started = time.process_time()
    search = Search(quotes, list(books), 250)
    matches, _ = search.rows(lambda book_id: search.in_book(book_id, BookText(chapters[book_id])))
    ours = time.process_time() - started
    matched = {row["quote_id"] for row in matches if row["status"] == MATCHED}
    pairs = [(quote, book_id) for book_id, linked in search.by_book.items() for quote in linked]
    subset = random.Random(1).sample(pairs, min(SUBSET, len(pairs)))
    seconds, found = whole_book(subset, chapters)
    each, theirs = ours / len(pairs), seconds / len(subset)
    searches, false = in_strangers(quotes, list(books), chapters)
    rows = [
        ("matched, of all", share(len(matched), len(quotes)), ""),
        (
            "matched, of a random subset",
            share(sum(q.quote_id in matched for q, _ in subset), len(subset)),
            share(found, len(subset)),
        ),
        ("matched in another author's book", share(false, searches), ""),
        (
            "CPU time a quote",
            f"{each * 1000:.2f} ms ({theirs / each:.0f} times as fast)",
            f"{theirs * 1000:.1f} ms, on the subset",
        ),
    ]
    show(["quotes", "tellshow", "partial_ratio_alignment"], rows)


if __name__ == "__main__":
    main(corpus_folder())
