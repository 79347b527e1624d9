"""The stages from tagged quotes to passages with themes."""

from collections import Counter
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

from tellshow_assets import sheets
from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest, file_stamps
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import files_under
from tellshow_assets.corpus.shelf import load_chapters
from tellshow_assets.corpus.tables import BOOK_FILES, PASSAGES, REJECTED
from tellshow_assets.labels.quote import Quote, merge_repeats
from tellshow_assets.labels.search.linking import Book
from tellshow_assets.labels.search.locate import Row, Search
from tellshow_assets.labels.search.passages import BookText
from tellshow_assets.labels.sources.fetch import fetch_quotes
from tellshow_assets.labels.sources.files import read_files
from tellshow_assets.labels.tables import PASSAGE_THEMES, QUOTE_MATCHES, QUOTES, UNMAPPED_TAGS
from tellshow_assets.labels.themes import SHIPPED, Recoding, by_shared_words
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.stages.corpus import rejected
from tellshow_assets.pipeline.study import Study

WORKSHEET = "themes_to_recode.csv"
_QUOTE_PASSAGES = replace(PASSAGES, min_rows=0)  # it may be that no quote is found


def label_stages(study: Study) -> list[Stage]:
    labels, corpus = study.settings.labels, study.settings.corpus
    if not (labels.addresses or _files(study)):
        return []
    quotes = Stage(
        "quotes",
        "labels",
        "Tagged quotes from the files in labels/ and from the listed addresses.",
        (QUOTES, REJECTED),
        partial(_quotes, study),
        lambda: (labels.model_dump(exclude={"frequent"}), corpus.encoding, file_stamps(_files(study).values())),
    )
    matches = Stage(
        "quote_matches",
        "labels",
        "Where each quote stands in its book, and the passage that leads up to it.",
        (QUOTE_MATCHES, _QUOTE_PASSAGES),
        partial(_matches, corpus.passage_words),
        lambda: corpus.passage_words,
        needs=("books", "quotes"),
    )
    themes = Stage(
        "passage_themes",
        "labels",
        "The tags of the quotes' passages, recoded into themes.",
        (PASSAGE_THEMES, UNMAPPED_TAGS, REJECTED),
        partial(_themes, study),
        lambda: (labels.frequent, corpus.encoding, file_stamps(_theme_tables(study))),
        needs=("quotes", "quote_matches"),
    )
    return [quotes, matches, themes]


def _files(study: Study) -> dict[str, Path]:
    files = files_under(study.folder / "labels").items()
    return {f"labels/{name}": path for name, path in files if path.stem.lower() != "readme"}


def _theme_tables(study: Study) -> list[Path]:
    named = (path for path in sorted(study.folder.glob("*")) if path.stem.lower() == "themes")
    return [path for path in named if path.suffix.lower() in sheets.SUFFIXES]


def _quotes(study: Study, run: Run) -> Built:
    labels = study.settings.labels
    read = read_files(_files(study), labels.site, study.settings.corpus.encoding)
    fetched = fetch_quotes(labels, run.cache, recheck=run.recheck)
    quotes, unread = merge_repeats(read.quotes + fetched.quotes), read.files + fetched.files
    rows = {
        QUOTES: [vars(quote) | {"quote_id": quote.quote_id, "themes": "\n".join(quote.themes)} for quote in quotes],
        REJECTED: rejected("file", unread) + rejected("row", read.rows),
    }
    notes = [f"{problem.file}: {problem.reason}" for problem in unread[:3]]
    return Built(rows, notes, settled=not labels.addresses)


def _matches(limit: int, run: Run) -> Built:
    with run.working.connection() as db:
        columns = ", ".join(field.name for field in fields(Quote) if field.name != "themes")
        quotes = [Quote(*row) for row in db.sql(f"SELECT {columns} FROM quotes").fetchall()]
        books = [Book(*row) for row in db.sql("SELECT book_id, title, author FROM books").fetchall()]
    volumes = run.working.read(BOOK_FILES, "books").sort_values("volume").groupby("book_id")["digest"].agg(list)
    search, keys = Search(quotes, books, limit), []
    code = code_digest(Search)

    def in_book(book_id: str) -> dict[str, Row]:
        keys.append(key := digest(code, volumes[book_id], search.fingerprint(book_id)))
        if (found := run.cache.get("matches", key)) is None:
            chapters = [chapter for volume in volumes[book_id] for chapter in load_chapters(volume, run.cache)]
            run.cache.put("matches", key, found := search.in_book(book_id, BookText(chapters)))
        return found

    matches, passages = search.rows(in_book)
    run.cache.keep_only("matches", keys)
    counts = ", ".join(f"{n:,} {status}" for status, n in Counter(row["status"] for row in matches).most_common())
    return Built({QUOTE_MATCHES: matches, _QUOTE_PASSAGES: passages}, [f"Quotes: {counts or 'none'}."])


def _recoding(study: Study) -> Recoding:
    path, *others = _theme_tables(study) or [SHIPPED]
    if others:
        raise StudyError(f"The study has both {path.name} and {others[0].name}. Keep one of them.")
    return Recoding(path, study.settings.corpus.encoding)


def _themes(study: Study, run: Run) -> Built:
    recoding = _recoding(study)
    with run.working.connection() as db:
        tagged = db.sql("""SELECT passage_id, source, tags, themes FROM quotes JOIN quote_matches USING (quote_id)
            WHERE status = 'matched' ORDER BY ALL""").fetchall()
    rows = {
        (passage_id, source, *pair): None
        for passage_id, source, tags, themes in tagged
        for pair in recoding.recode(tags, themes.splitlines())
    }
    counts = Counter(tag for _, tag in {(passage_id, tag) for passage_id, _, tag, theme in rows if theme is None})
    frequent = study.settings.labels.frequent
    unmapped = by_shared_words({tag: n for tag, n in counts.items() if n >= frequent and not recoding.themes(tag)})
    labelled = len({passage_id for passage_id, _, _, theme in rows if theme})
    note = f"Passages with a theme: {labelled:,} of the {len({row[0] for row in tagged}):,} that lead up to a quote."
    advice = f" Frequent tags with no theme: {len(unmapped):,}, in results/{WORKSHEET}." if unmapped else ""
    return Built(
        {PASSAGE_THEMES: list(rows), UNMAPPED_TAGS: unmapped, REJECTED: rejected("row", recoding.problems)},
        [note + advice],
        files={WORKSHEET: recoding.worksheet(unmapped, {tag for _, _, tag, _ in rows})},
    )
