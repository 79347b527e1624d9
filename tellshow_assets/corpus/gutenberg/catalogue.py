"""Search Project Gutenberg's catalogue, pg_catalog.csv."""

import csv
import io
import re
from functools import lru_cache
from pathlib import Path

from tellshow_assets.corpus.language import language_code
from tellshow_assets.corpus.settings import GutenbergQuery
from tellshow_assets.sheets.sheet import name_key

CATALOGUE_PATH = "cache/epub/feeds/pg_catalog.csv"
COLUMNS = {"Text#", "Type", "Language", "Authors", "Subjects", "Bookshelves"}


def is_catalogue(body: bytes) -> bool:
    """Whether a download starts with the catalogue's header, and doesn't end in the middle of a line."""
    header = next(csv.reader(io.StringIO(body[:1_000].decode("utf-8-sig", "replace"), newline="")), [])
    return COLUMNS.issubset(header) and body.endswith(b"\n")


def search(catalogue: Path, query: GutenbergQuery) -> list[int]:
    """The numbers of all texts that fit, lowest first, so that new entries don't displace earlier ones."""
    csv.field_size_limit(max(csv.field_size_limit(), catalogue.stat().st_size))  # or a stray quote would be an error
    with catalogue.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        entries = (entry for entry in csv.DictReader(file, restval="") if entry["Type"] == "Text")
        numbers = {entry["Text#"] for entry in entries if _fits(entry, query)}
    return sorted({int(number) for number in numbers if re.fullmatch(r"[0-9]{1,9}", number)})


def _fits(entry: dict[str, str], query: GutenbergQuery) -> bool:
    # A role in brackets marks a translator, editor or illustrator.
    authors = [name for name in entry["Authors"].split(";") if not name.rstrip().endswith("]")]
    return (
        (not query.language or _language(query.language) in re.split(r";\s*", entry["Language"]))
        and _mentions(authors, query.author)
        and _mentions(entry["Subjects"].split(";"), query.subject)
        and _mentions(entry["Bookshelves"].split(";"), query.bookshelf)
    )


def _mentions(items: list[str], wanted: str | None) -> bool:
    """Whether one item has all the wanted words: Anne Austen and Jane Porter make no Jane Austen."""
    return not wanted or any(_words(wanted) <= _words(item) for item in items)


@lru_cache(maxsize=2**16)  # authors and subjects recur throughout
def _words(text: str) -> frozenset[str]:
    return frozenset(map(name_key, re.findall(r"[\w\u0300-\u036f]+", text)))


@lru_cache
def _language(name: str) -> str:
    """The catalogue also has codes of three letters, such as enm for Middle English."""
    return language_code(name) or name.casefold()
