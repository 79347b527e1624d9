"""`tellshow export`: the published tables and their charts as files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from tellshow_assets.core.digests import file_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import READING_COPY, REPORT, files_under
from tellshow_assets.core.schema import Table
from tellshow_assets.export import ledger
from tellshow_assets.export.files import export_files, writing
from tellshow_assets.export.placing import drafts_in, in_the_way, place, refuse_to_replace
from tellshow_assets.pipeline.own_output import known_copies, may_be_input
from tellshow_assets.pipeline.study import Study, load_study
from tellshow_assets.pipeline.study_files import passed_over, tables_read
from tellshow_assets.report.files import FOLDER, PAGE, is_our_page
from tellshow_assets.results import connect_for
from tellshow_assets.warehouse.book_text import without_book_text
from tellshow_assets.warehouse.foreign import refuse_links
from tellshow_assets.warehouse.tables import PUBLISHED

WITH_TEXT, WITHOUT_TEXT = "export", "export_without_book_text"
_CHARTS = {"svg", "png"}


def export(
    study: str | None, formats: list[str] | None, tables: list[str] | None, to: str | None, no_book_text: bool
) -> None:
    loaded, formats, tables = load_study(study), formats or ["csv"], tables or []
    no_book_text = no_book_text or loaded.settings.report.book_text is False
    usual = loaded.results.with_name(WITHOUT_TEXT if no_book_text else WITH_TEXT)
    folder = Path(to).expanduser().resolve() if to else usual
    if unknown := [name for name in tables if name not in PUBLISHED]:
        raise StudyError(f"The results have no table {unknown[0]!r}. They have {', '.join(sorted(PUBLISHED))}.")
    may_quote = not no_book_text and not _CHARTS.issuperset(formats)
    _check_folder(loaded, folder, no_book_text, may_quote)
    if not to:
        refuse_links(loaded.results.parent)
    db, note = connect_for(study, tables)
    with db:
        _check_results(db)
        paths = _write(without_book_text(db) if no_book_text else db, loaded, folder, formats, tables, no_book_text)
    print(f"Wrote {paths[0]}" if len(paths) == 1 else f"Wrote {len(paths)} files in {folder}")
    if note:
        print(note)
    if may_quote:
        print("That is for your own use: it keeps any text of the books. To pass tables on, add --no-book-text.")
    if no_book_text:
        _warn_of_others(folder, paths)


def _write(
    db: DuckDBPyConnection, study: Study, folder: Path, formats: Sequence[str], tables: Sequence[str], report: bool
) -> list[Path]:
    page = folder / REPORT.parent.name / PAGE
    theirs = tables_read(study)
    with drafts_in(folder) as drafts:
        drafted = [path for format in formats for path in export_files(db, drafts, format, tables)]
        if not (drafted or report):
            raise StudyError("These tables have nothing to show in that format. Try --format csv, or other tables.")
        fingerprints = {path.relative_to(drafts).as_posix(): file_digest(path) for path in drafted}
        has_other_page = report and (page.parent.is_file() or (page.exists() and not is_our_page(page)))
        other_page = [page.relative_to(folder).as_posix()] if has_other_page else []
        refuse_to_replace(folder, in_the_way(folder, fingerprints) + other_page)
        _remember(study, fingerprints, theirs)
        place(drafts, folder, fingerprints, theirs)
    if report:
        from tellshow_assets.report.write import write_report

        with writing(page):
            write_report(db, page.parent, book_text=False)
    return [*(folder / name for name in fingerprints), *([page] if report else [])]


def _remember(study: Study, fingerprints: dict[str, str], theirs: set[str]) -> None:
    """So that a copy of one of these files can be told from an edited one. Copies that lie in the study stay such."""
    entries = {(found, name) for name, found in fingerprints.items() if may_be_input(name) and found not in theirs}
    with suppress(OSError):  # a study that can't be written to can't be run either
        ledger.add_to_study(study.folder, entries | known_copies(passed_over(study).values()))


def _check_folder(study: Study, folder: Path, no_book_text: bool, may_quote: bool) -> None:
    report, books = study.folder / REPORT.parent, study.folder / "books"
    if no_book_text and folder in (study.results.parent, study.folder / READING_COPY.parent):
        raise StudyError(f"{folder} has the study's own report and book text. Export to an empty folder.")
    to_pass_on = (report, study.results.with_name(WITHOUT_TEXT))
    if may_quote and any(map(folder.is_relative_to, to_pass_on)):
        raise StudyError(f"{folder} is for passing on. Add --no-book-text, or name another folder.")
    if folder.is_relative_to(books) and not books.exists():
        raise StudyError(f"A new folder {books} would hide the books that lie beside it. Name another folder.")


def _check_results(db: DuckDBPyConnection) -> None:
    stored = set(db.sql("SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal").fetchall())
    declared = {(name, column) for name, each in PUBLISHED.items() if isinstance(each, Table) for column in each.names}
    if not (declared <= stored and PUBLISHED.keys() <= {name for name, _ in stored}):
        raise StudyError("These results are from another version of tellshow. Renew them with `tellshow run`.")


def _warn_of_others(folder: Path, written: list[Path]) -> None:
    ours = {*written, *(folder / REPORT.parent.name / FOLDER).rglob("*")}
    if other := next((path for path in files_under(folder).values() if path not in ours), None):
        print(f"The folder also has files from before, such as {other.name}. Those may hold book text.")
