"""The stages from tagged quotes to passages with themes."""

from functools import partial

from tellshow_assets.corpus.shelf import files_under, load_chapters
from tellshow_assets.digests import file_stamps
from tellshow_assets.labels.linking import Book
from tellshow_assets.labels.locate import locate, search_book
from tellshow_assets.labels.passages import BookText
from tellshow_assets.labels.quote import Quote, merge_repeats
from tellshow_assets.labels.tables import read_table
from tellshow_assets.labels.themes import Recoding
from tellshow_assets.study import Study
from tellshow_assets.warehouse.stages import Built, Run, Stage
from tellshow_assets.warehouse.tables.corpus import BOOK_FILES, PASSAGES
from tellshow_assets.warehouse.tables.labels import PASSAGE_THEMES, QUOTE_MATCHES, QUOTES


def label_stages(study: Study) -> list[Stage]:
    files, themes = files_under(study.folder / "labels"), study.folder / "themes.csv"
    if not files:
        return []
    limit = study.settings.corpus.passage_words
    return [
        Stage("quotes", "labels", "Quotes.", (QUOTES,), partial(_quotes, study), lambda: file_stamps(files.values())),
        Stage(
            "quote_matches",
            "labels",
            "Matches.",
            (QUOTE_MATCHES, PASSAGES),
            partial(_matches, limit),
            lambda: limit,
            ("books", "quotes"),
        ),
        Stage(
            "passage_themes",
            "labels",
            "Themes.",
            (PASSAGE_THEMES,),
            partial(_themes, study),
            lambda: file_stamps([themes]),
            ("quotes", "quote_matches"),
        ),
    ]


def _quotes(study: Study, run: Run) -> Built:
    files = files_under(study.folder / "labels")
    quotes = merge_repeats(quote for name, path in files.items() for quote in read_table(path, name)[0])
    return Built({QUOTES: [vars(quote) | {"quote_id": quote.quote_id} for quote in quotes]})


def _matches(limit: int, run: Run) -> Built:
    with run.working.connection() as db:
        quotes = [
            Quote(*row) for row in db.sql("SELECT text, title, author, tags, source, file FROM quotes").fetchall()
        ]
        books = [Book(*row) for row in db.sql("SELECT book_id, title, author FROM books").fetchall()]
    volumes = run.working.read(BOOK_FILES, "books").groupby("book_id")["digest"].agg(list)

    def search(book_id: str, linked: list[Quote]) -> list[dict]:
        chapters = [chapter for digest in volumes[book_id] for chapter in load_chapters(digest, run.cache)]
        return search_book(BookText(chapters), linked, limit)

    matches, passages = locate(quotes, books, search)
    return Built({QUOTE_MATCHES: matches, PASSAGES: passages})


def _themes(study: Study, run: Run) -> Built:
    path = study.folder / "themes.csv"
    table = Recoding(path) if path.exists() else Recoding()
    tags = run.working.query("""SELECT DISTINCT passage_id, source, tag FROM (SELECT passage_id, source, unnest(tags) AS tag
        FROM quotes JOIN quote_matches USING (quote_id) WHERE status = 'matched') ORDER BY ALL""")
    return Built(
        {PASSAGE_THEMES: [(*row, theme) for row in tags.values for theme in table.themes(row[2]) or [None]]}
    )
