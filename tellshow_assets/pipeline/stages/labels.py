"""The stages from tagged quotes to passages with themes."""

from collections import Counter
from dataclasses import fields

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.shelf import load_chapters
from tellshow_assets.corpus.tables import BOOK_FILES, BOOKS, PASSAGES, REJECTED
from tellshow_assets.labels.quote import Quote, merge_repeats
from tellshow_assets.labels.search.linking import Book
from tellshow_assets.labels.search.locate import Row, Search
from tellshow_assets.labels.search.passages import BookText
from tellshow_assets.labels.sources.fetch import fetch_quotes
from tellshow_assets.labels.sources.files import read_files
from tellshow_assets.labels.tables import PASSAGE_THEMES, QUOTE_MATCHES, QUOTES, UNMAPPED_TAGS
from tellshow_assets.labels.themes import SHIPPED, Recoding, by_shared_words
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import LEFT_OUT, rejected
from tellshow_assets.pipeline.study import Study

WORKSHEET = "themes_to_recode.csv"


def label_stages(study: Study) -> list[Stage]:
    quotes = Stage(
        "quotes",
        "books",
        "Tagged quotes from the files in labels/ and from the listed addresses.",
        _quotes,
        writes=[QUOTES, REJECTED],
        sources=[sources.LABELS, sources.QUOTE_SITES, sources.ENCODING],
        warnings={LEFT_OUT: "Every file, page and row of quotes was read."},
    )
    matches = Stage(
        "quote_matches",
        "books",
        "Where each quote stands in its book, and the passage that leads up to it.",
        _matches,
        writes=[QUOTE_MATCHES, PASSAGES],
        reads=[BOOKS, BOOK_FILES, QUOTES],
        sources=[sources.PASSAGE_WORDS],
    )
    themes = Stage(
        "passage_themes",
        "books",
        "The tags of the quotes' passages, recoded into themes.",
        _themes,
        writes=[PASSAGE_THEMES, UNMAPPED_TAGS, REJECTED],
        reads=[QUOTES, QUOTE_MATCHES],
        sources=[sources.THEMES, sources.FREQUENT_TAGS, sources.ENCODING],
        warnings={LEFT_OUT: "Every row of the table of themes is used."},
    )
    return [quotes, matches, themes] if study.settings.labels.addresses or sources.LABELS.files(study) else []


def _quotes(inputs: Inputs) -> Built:
    labels = inputs.settings.labels
    read = read_files(inputs.files[sources.LABELS], labels.site, inputs.settings.corpus.encoding)
    fetched = fetch_quotes(labels, inputs.cache, recheck=inputs.recheck)
    quotes, unread = merge_repeats(read.quotes + fetched.quotes), read.files + fetched.files
    rows = {
        QUOTES: [vars(quote) | {"quote_id": quote.quote_id, "themes": "\n".join(quote.themes)} for quote in quotes],
        REJECTED: rejected("file", unread) + rejected("row", read.rows),
    }
    notes = [f"{problem.file}: {problem.reason}" for problem in unread[:3]]
    return Built(rows, notes, {LEFT_OUT: unread + read.rows}, settled=not labels.addresses)


def _matches(inputs: Inputs) -> Built:
    with inputs.connection() as db:
        columns = ", ".join(field.name for field in fields(Quote) if field.name != "themes")
        quotes = [Quote(*row) for row in db.sql(f"SELECT {columns} FROM quotes").fetchall()]
        books = [Book(*row) for row in db.sql("SELECT book_id, title, author FROM books").fetchall()]
    volumes = inputs.read(BOOK_FILES).sort_values("volume").groupby("book_id")["digest"].agg(list)
    search, keys = Search(quotes, books, inputs.settings.corpus.passage_words), []
    code = code_digest(Search)

    def in_book(book_id: str) -> dict[str, Row]:
        keys.append(key := digest(code, volumes[book_id], search.fingerprint(book_id)))
        if (found := inputs.cache.get("matches", key)) is None:
            chapters = [chapter for volume in volumes[book_id] for chapter in load_chapters(volume, inputs.cache)]
            inputs.cache.put("matches", key, found := search.in_book(book_id, BookText(chapters)))
        return found

    matches, passages = search.rows(in_book)
    inputs.cache.keep_only("matches", keys)
    counts = ", ".join(f"{n:,} {status}" for status, n in Counter(row["status"] for row in matches).most_common())
    return Built({QUOTE_MATCHES: matches, PASSAGES: passages}, [f"Quotes: {counts or 'none'}."])


def _recoding(inputs: Inputs) -> Recoding:
    path, *others = inputs.files[sources.THEMES].values() or [SHIPPED]
    if others:
        raise StudyError(f"The study has both {path.name} and {others[0].name}. Keep one of them.")
    return Recoding(path, inputs.settings.corpus.encoding)


def _themes(inputs: Inputs) -> Built:
    recoding = _recoding(inputs)
    with inputs.connection() as db:
        tagged = db.sql("""SELECT passage_id, source, tags, themes FROM quotes JOIN quote_matches USING (quote_id)
            WHERE status = 'matched' ORDER BY ALL""").fetchall()
    rows = {
        (passage_id, source, *pair): None
        for passage_id, source, tags, themes in tagged
        for pair in recoding.recode(tags, themes.splitlines())
    }
    counts = Counter(tag for _, tag in {(passage_id, tag) for passage_id, _, tag, theme in rows if theme is None})
    frequent = inputs.settings.labels.frequent
    unmapped = by_shared_words({tag: n for tag, n in counts.items() if n >= frequent and not recoding.themes(tag)})
    labelled = len({passage_id for passage_id, _, _, theme in rows if theme})
    note = f"Passages with a theme: {labelled:,} of the {len({row[0] for row in tagged}):,} that lead up to a quote."
    advice = f" Frequent tags with no theme: {len(unmapped):,}, in results/{WORKSHEET}." if unmapped else ""
    return Built(
        {PASSAGE_THEMES: list(rows), UNMAPPED_TAGS: unmapped, REJECTED: rejected("row", recoding.problems)},
        [note + advice],
        {LEFT_OUT: recoding.problems},
        files={WORKSHEET: recoding.worksheet(unmapped, {tag for _, _, tag, _ in rows})},
    )
