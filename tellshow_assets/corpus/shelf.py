"""Finding a study's files, and reading each of them only once."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tellshow_assets import sheets
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import content_digest, digest
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.core.folders import EXPORTS, FROZEN, RECORD, files_under
from tellshow_assets.core.parallel import spread
from tellshow_assets.core.progress import track
from tellshow_assets.corpus.document import Chapter, Document, word_count
from tellshow_assets.corpus.formats import read_book, registered_code
from tellshow_assets.corpus.language import detect_language
from tellshow_assets.corpus.passage_tables import read_passage_table
from tellshow_assets.corpus.works.sketches import Sketch, sketch
from tellshow_assets.sheets import Problem

# In a bare folder of books, these belong to the study instead.
_RESERVED_FILES = ("study", "themes", "codebook", "topic_labels")
_RESERVED_FOLDERS = ("results", "labels", "annotations")
_OURS = ((RECORD, ".jsonl"), (FROZEN, ".zip"))
_WORKERS_FROM = 20e6  # bytes
_Read = tuple[dict[str, Any], dict[str, bytes]]


@dataclass(frozen=True)
class Entry:
    """One book in a file, without its text, which stays in the cache under `digest`."""

    document: Document
    digest: str
    words: int
    sketch: Sketch


def book_files(study: Path, others: list[Path]) -> dict[str, Path]:
    """The files in books/ or, in a bare folder of books, all that are not the study's own or among `others`."""
    folder = study / "books" if (study / "books").is_dir() else study
    return {
        name: path
        for name, path in files_under(folder).items()
        if path not in others
        and path.stem.lower() != "readme"
        and not (folder == study and _is_reserved(Path(name.lower())))
    }


def _is_reserved(name: Path) -> bool:
    if name.parent.parts:
        is_ours = (name.parts[0], name.suffix) in _OURS or name.parent == EXPORTS
        return is_ours or name.parts[0] in _RESERVED_FOLDERS
    return name.stem in _RESERVED_FILES and name.suffix in {".toml", *sheets.SUFFIXES}


def metadata_files(study: Path, named: list[str] | None) -> list[Path]:
    if named is not None:
        return [study / name for name in named]
    beside = sorted(path for folder in (study, study / "books") for path in folder.glob("[!.~]*"))
    return [path for path in beside if "metadata" in path.stem.lower() and path.suffix.lower() in sheets.SUFFIXES]


def read_files(files: Mapping[str, Path], encoding: str | None, cache: Cache) -> tuple[dict[str, Entry], list[Problem]]:
    """The books by file, or by `file/book` for a table of passages, and what couldn't be read."""
    keys = {name: _key(path, encoding) for name, path in files.items()}
    new = {keys[name]: path for name, path in files.items() if cache.get("file", keys[name]) is None}
    for key, (found, texts) in track(_read_all(new, encoding), len(new), "Reading"):
        for text_digest, text in texts.items():
            cache.put("text", text_digest, text)
        cache.put("file", key, found)
    entries, problems = {}, []
    for name, key in keys.items():
        found = cache.get("file", key)
        problems += [Problem(name, line, reason) for line, reason in found["problems"]]
        for book, entry in found["books"].items():
            entries[f"{name}/{book}" if book else name] = Entry(**entry | {"document": Document(**entry["document"])})
    cache.keep_only("file", keys.values())
    cache.keep_only("text", (entry.digest for entry in entries.values()))
    return entries, problems


def load_chapters(text_digest: str, cache: Cache) -> list[Chapter]:
    return [Chapter(*chapter) for chapter in json.loads(cache.get("text", text_digest))]


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in sheets.SUFFIXES and path.suffix.lower() not in registered_code()


def _key(path: Path, encoding: str | None) -> str:
    suffix = path.suffix.lower()
    name = path.name if _is_table(path) else suffix  # a table's name may be its book's title
    return digest(content_digest(path), name, encoding, code_digest(_read), registered_code().get(suffix))


def _read_all(files: dict[str, Path], encoding: str | None) -> Iterator[tuple[str, _Read]]:
    """Users' formats are read in this process: a worker lacks them, and not every function can be sent to one."""
    ours = {key: path for key, path in files.items() if path.suffix.lower() not in registered_code()}
    worth_it = sum(path.stat().st_size for path in ours.values() if path.exists()) > _WORKERS_FROM
    yield from zip(ours, spread(_read, [(path, encoding) for path in ours.values()], worth_it=worth_it), strict=True)
    yield from ((key, _read(path, encoding)) for key, path in files.items() if key not in ours)


def _read(path: Path, encoding: str | None) -> _Read:
    """What to cache of a file: its books and problems, and the books' texts by digest."""
    try:
        if _is_table(path):
            documents, left_out = read_passage_table(path, encoding=encoding)
            problems = [(problem.line, problem.reason) for problem in left_out]
        else:
            documents, problems = {"": read_book(path, encoding=encoding)}, []
    except UnreadableError as error:
        documents, problems = {}, [(None, str(error))]
    books, texts = {}, {}
    for name, document in documents.items():
        chapters = [(chapter.title, chapter.paragraphs, chapter.ready_made) for chapter in document.chapters]
        text = json.dumps(chapters, ensure_ascii=False).encode(errors="replace")
        words = sum(word_count(paragraph) for chapter in document.chapters for paragraph in chapter.paragraphs)
        described = replace(document, chapters=[], language=document.language or detect_language(document))
        entry = Entry(described, hashlib.sha256(text).hexdigest()[:32], words, sketch(document))
        books[name], texts[entry.digest] = asdict(entry), text
    return {"books": books, "problems": problems}, texts
