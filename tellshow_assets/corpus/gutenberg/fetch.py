"""Bring the books that a study wants into a cache folder."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tellshow_assets.corpus.gutenberg.catalogue import CATALOGUE_PATH, is_catalogue, search
from tellshow_assets.corpus.gutenberg.mirror import Mirror, MirrorError
from tellshow_assets.corpus.settings import DEFAULT_MIRROR, GutenbergQuery
from tellshow_assets.sheets import Problem

DEFAULT_LIMIT = 100  # a loose query fits tens of thousands of books
CATALOGUE = "pg_catalog.csv"


@dataclass(frozen=True)
class Fetched:
    """The wanted books that are in the folder, such as `pg1342.txt`, and what couldn't be had."""

    files: list[str]
    problems: list[Problem]


def fetch_books(
    ids: Sequence[int],
    queries: Sequence[GutenbergQuery] = (),
    *,
    folder: Path,
    mirror: str = DEFAULT_MIRROR,
    recheck: bool = False,
    pause: float | None = None,
    timeout: float = 30,
) -> Fetched:
    """Download what `folder` lacks. With `recheck`, also ask whether what it holds has changed.

    `pause` is the seconds between requests: by default two, and none for a mirror on this machine.
    """
    with closing(Mirror(mirror, pause=pause, timeout=timeout)) as visited:
        cache = _Cache(folder, visited, recheck)
        wanted = set(ids)
        if queries and cache.have(CATALOGUE, [CATALOGUE_PATH], is_catalogue):
            wanted.update(*(_select(folder / CATALOGUE, query, cache.problems) for query in queries))
        names = {f"pg{number}.txt": _book_paths(number) for number in sorted(wanted)}
        files = [name for name, paths in names.items() if cache.have(name, paths, _is_book)]
    for cause, unchecked in cache.unchecked.items():
        subject = unchecked[0] if len(unchecked) == 1 else f"{len(unchecked)} files"
        reason = f"The cached copy of {subject} is used, since {cause}"
        cache.problems.append(Problem(unchecked[0], None, reason))
    return Fetched(files, cache.problems)


@dataclass
class _Cache:
    """The folder of copies. Nothing is ever removed from it."""

    folder: Path
    mirror: Mirror
    recheck: bool
    problems: list[Problem] = field(default_factory=list)
    unchecked: dict[str, list[str]] = field(default_factory=dict)  # by cause, so that an outage is one problem

    def have(self, name: str, paths: list[str], is_whole: Callable[[bytes], bool]) -> bool:
        """Whether the folder holds this file, after fetching it if need be."""
        target = self.folder / name
        try:
            if self.recheck or not target.exists():
                self.mirror.update(target, paths, is_whole)
        except MirrorError as error:
            if target.exists():
                self.unchecked.setdefault(str(error), []).append(name)
            else:
                self.problems.append(Problem(name, None, f"Not fetched: {error}"))
        return target.exists()


def _select(catalogue: Path, query: GutenbergQuery, problems: list[Problem]) -> list[int]:
    numbers = search(catalogue, query)
    if not numbers:
        reason = f"No book fits the query {query}. Check its spelling, or use fewer words."
        problems.append(Problem(CATALOGUE, None, reason))
    elif query.limit is None and len(numbers) > DEFAULT_LIMIT:
        reason = f"{len(numbers):,} books fit the query {query}. The first {DEFAULT_LIMIT} are used: set `limit`."
        problems.append(Problem(CATALOGUE, None, reason))
    return numbers[: DEFAULT_LIMIT if query.limit is None else query.limit]


def _book_paths(number: int) -> list[str]:
    """A mirror has the generated collection, or the main one (in UTF-8, Latin-1 or ASCII), or both."""
    folder = "/".join([*(str(number)[:-1] or "0"), str(number)])  # 1/3/4/1342
    in_main = [f"{folder}/{number}{encoding}.txt" for encoding in ("-0", "-8", "")]
    return [f"cache/epub/{number}/pg{number}.txt", *in_main]


def _is_book(body: bytes) -> bool:
    """Error pages also come with status 200, and a download of unstated length can stop anywhere."""
    text = body.lower()
    if not text.strip() or re.search(rb"<(?:!doctype html|html|head|body)\b", text[:1_000]):
        return False
    if re.search(rb"\*\*\* ?start of th\w+ project gutenberg", text):
        return bool(re.search(rb"end of (?:th\w+ )?project gutenberg", text))
    return b"gutenberg" in text  # the oldest files have no such markers
