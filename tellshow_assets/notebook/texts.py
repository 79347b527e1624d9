"""From what is handed to `fit` to the stages that give books and passages."""

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.document import Chapter, Document
from tellshow_assets.corpus.language import detect_language, language_code
from tellshow_assets.corpus.passages import cut_books
from tellshow_assets.corpus.tables import BOOKS, PASSAGES
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.corpus import corpus_stages
from tellshow_assets.pipeline.study import Study
from tellshow_assets.sheets.sheet import name_key

Texts = str | Path | Iterable[str] | pd.DataFrame
WORDS_TO_DETECT = 100  # a shorter book is taken to be in the language of them all
_COLUMNS = ("text", "book_id", "book", "title", "author", "year", "language")


def folder_stages(folder: str | Path, study: Study) -> list[Stage]:
    """A study's own stages, on the books and metadata of another folder."""
    if not is_folder(folder):
        raise StudyError(f"{str(folder)[:80]!r} is not a folder. Give a folder of books, a list of texts, or a frame.")
    there = replace(study, folder=Path(folder).expanduser().resolve())
    moved = {
        sources.BOOKS: replace(sources.BOOKS, files=lambda _: sources.BOOKS.files(there)),
        sources.METADATA: replace(sources.METADATA, files=lambda _: sources.METADATA.files(there)),
    }
    return [replace(stage, sources=[moved.get(each, each) for each in stage.sources]) for stage in corpus_stages(study)]


def as_frame(texts: Iterable[str] | pd.DataFrame) -> pd.DataFrame:
    """With a `text` and a `book_id` in each row. A text that names no book is one of its own."""
    if isinstance(texts, pd.DataFrame):
        known = {name_key(name): name for name in _COLUMNS}
        frame = texts.rename(columns=lambda name: known.get(name_key(str(name)), name))
        if "text" not in frame:
            raise StudyError(f"The frame needs a column `text`. It has {', '.join(map(str, texts.columns))}.")
    else:
        frame = pd.DataFrame({"text": texts if isinstance(texts, pd.Series) else list(texts)})
    for label, text in frame["text"].items():
        if not isinstance(text, str):
            raise StudyError(
                f"The text at {label!r} is {text!r}, which is no string. Drop it, or make it an empty one."
            )
    frame = frame.reindex(columns=_COLUMNS).astype(object)
    books = frame["book_id"].fillna(frame["book"]).fillna(frame["title"])
    own = (str(book) if pd.notna(book) else f"text {row}" for row, book in enumerate(books))
    return frame.assign(book_id=pd.array(list(own), str))


def frame_tables(frame: pd.DataFrame, passage_words: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of `books` and `passages`. A passage's `row` is the place of its text among those given, from 0."""
    frame = frame.assign(row=range(len(frame)), part=frame["text"].map(_chapter))
    frame["chapter"] = frame.groupby("book_id").cumcount() + 1
    chapters = frame.groupby("book_id", sort=False)["part"].agg(list)
    passages = cut_books(chapters.items(), passage_words).reindex(columns=PASSAGES.names)
    passages = passages.astype({"book_id": str, "chapter": int}).merge(frame[["book_id", "chapter", "row"]])
    books = frame.groupby("book_id")[["title", "author", "year", "language"]].first()
    books = books.join(passages.groupby("book_id")["words"].sum(), how="inner")
    usual = _language(frame["part"].tolist())
    found = {book: _language(chapters[book]) for book in books.index[books["words"] >= WORDS_TO_DETECT]}
    given = books["language"].fillna("").astype(str).map(language_code)
    books["language"] = given.fillna(pd.Series(found, dtype=object)).fillna(usual)
    books["year"] = pd.to_numeric(books["year"], errors="coerce")
    books = books.reset_index()
    return books.assign(file=books["book_id"], title=books["title"].fillna(books["book_id"])), passages


def given_stage(books: pd.DataFrame, passages: pd.DataFrame) -> Stage:
    return Stage("passages", "books", "", lambda _: Built({BOOKS: books, PASSAGES: passages}), [BOOKS, PASSAGES])


def _chapter(text: str) -> Chapter:
    parts = re.split(r"\n\s*\n", unicodedata.normalize("NFC", text.encode(errors="replace").decode()))
    return Chapter(None, [" ".join(part.split()) for part in parts if part.strip()])


def _language(chapters: list[Chapter]) -> str:
    return detect_language(Document(chapters)) if any(chapter.paragraphs for chapter in chapters) else "en"


def is_folder(text: str | Path) -> bool:
    return bool(text) and os.path.isdir(os.path.expanduser(text))  # noqa: PTH111, PTH112  # never raises
