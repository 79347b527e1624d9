"""Writing the report of a published database."""

from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from jinja2 import Environment, PackageLoader, StrictUndefined

from tellshow_assets.core.digests import digest
from tellshow_assets.report import corpus, evidence, models, paper, texts, trends
from tellshow_assets.report.excerpts import with_excerpts
from tellshow_assets.report.files import PAGE, File, Files, data_file
from tellshow_assets.report.settings import BookText
from tellshow_assets.trends.books import Books
from tellshow_assets.validation.scores import sweep
from tellshow_assets.warehouse.book_text import without_book_text

_STATIC = Path(__file__).parent / "static"
_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.filters["number"] = "{:,}".format


def write_report(db: DuckDBPyConnection, folder: Path, *, book_text: BookText, reading_copy: bool = False) -> None:
    """Write index.html and index_files/, and touch nothing else in the folder. The page changes at once.

    What is left out of the report stays hidden on this connection.
    """
    if book_text == "excerpts":
        with_excerpts(db)
    elif not book_text:
        without_book_text(db)
    files, counts, settings = Files(folder), corpus.counts(db), paper.recorded_settings(db)
    title = settings.get("report.title") or _title(counts["books"])
    study = {
        "title": title,
        "counts": counts,
        "book_text": book_text,
        "stable": sweep.STABLE,
        "one_book": sweep.ONE_BOOK if counts["books"] >= sweep.MIN_BOOKS else 1,
    }
    for kind in texts.QUERIES:
        study[kind] = texts.add_texts(db, files, kind, counts["passages"]) if book_text else None
    views = {name: found for name in evidence.VIEWS if (found := evidence.evidence(db, name))}
    if views or db.sql("FROM topic_models").fetchall():  # bundling takes a second, and books alone have no chart
        study["charts"] = files.add("charts", metadata.version("vl-convert-python"), _chart_library)
    data = [*_data_files(db, study), *(data_file(name, found) for name, found in views.items())]
    static = [(path.name, path.read_text("utf-8")) for path in sorted(_STATIC.glob("*.[cj]s*"))]
    page = _TEMPLATES.get_template(PAGE).render(
        title=title,
        counts=counts,
        views=views,
        book_text=book_text,
        reading_copy=reading_copy,
        outdated=db.sql("SELECT asset, reason, version FROM freshness WHERE status != 'current'").fetchall(),
        data=files.add("data", [digest(file) for file in data], lambda: data),
        static=files.add("static", static, lambda: static),
        scripts=[name for name, _ in static if name.endswith(".js")],
        **paper.facts(db, settings),
    )
    files.put_page(page)
    files.remove_others()


def _title(books: int) -> str:
    return {0: "Concepts and annotations", 1: "Themes in one book"}.get(books, f"Themes in {books:,} books")


def _data_files(db: DuckDBPyConnection, study: dict[str, Any]) -> Iterator[File]:
    books, shown = Books.load(db), models.shown_models(db)
    filters = trends.filters(books)
    authors = books.fields["author"].nunique()
    yield data_file(
        "study", study | {"books": corpus.books(db, books), "authors": authors, "models": shown, "filters": filters}
    )
    yield data_file("passages", corpus.passages(db))
    yield data_file("sets", corpus.passage_sets(db))
    yield data_file("left-out", corpus.left_out(db))
    yield data_file("names", corpus.removed_names(db))
    for number, model_id in enumerate(model["model_id"] for model in shown):
        shares = models.book_shares(db, model_id)
        by_book = list(zip(shares.index, shares.round(5).to_numpy().tolist(), strict=True))
        yield data_file(f"topics-{number}", models.topics(db, model_id))
        yield data_file(f"details-{number}", models.details(db, model_id) | {"shares": by_book})
        yield data_file(f"passage-topics-{number}", models.passage_topics(db, model_id))
        yield data_file(f"course-{number}", trends.course(shares, books))
        for place, where in enumerate(filters if number == 0 else []):
            yield data_file(f"course-{number}-{place}", trends.course(shares, books, where))


@cache
def _chart_library() -> list[File]:
    """Vega-Lite as its makers ship it, with its terms."""
    import vl_convert

    licences = (path for path in metadata.files("vl-convert-python") or [] if path.name == "LICENSE")
    notice = (
        "vega.js is Vega, Vega-Lite and Vega-Embed (BSD 3-Clause, © University of Washington Interactive Data Lab),\n"
        "with parts of D3 (ISC, © Mike Bostock) and their other dependencies, as vl-convert bundles them.\n"
        "Their terms are listed at https://github.com/vega/vl-convert. Those of vl-convert follow.\n\n"
    )
    terms = notice + "".join(path.read_text("utf-8") for path in licences)
    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    # In a function, or its many short names would be the page's globals.
    return [("vega.js", f'(() => {{"use strict";\n{bundle}\n}})();'), ("NOTICE.txt", terms)]
