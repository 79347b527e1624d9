"""`tellshow export`: the published tables and their charts as files."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.schema import Table
from tellshow_assets.export.files import export_files
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.results import connect_for
from tellshow_assets.warehouse.book_text import without_book_text
from tellshow_assets.warehouse.foreign import refuse_links
from tellshow_assets.warehouse.tables import PUBLISHED


def export(
    study: str | None, formats: list[str] | None, tables: list[str] | None, to: str | None, no_book_text: bool
) -> None:
    loaded = load_study(study)
    no_book_text = no_book_text or not loaded.settings.report.book_text
    usual = loaded.results.with_name("export_without_book_text" if no_book_text else "export")
    folder = Path(to).expanduser().absolute() if to else usual
    if unknown := [name for name in tables or [] if name not in PUBLISHED]:
        raise StudyError(f"The results have no table {unknown[0]!r}. They have {', '.join(sorted(PUBLISHED))}.")
    if no_book_text and (folder / "report").resolve() == loaded.results.with_name("report").resolve():
        raise StudyError(f"{folder} has the study's own report and book text. Export to an empty folder.")
    if not to:
        refuse_links(loaded.results.parent)
    db, note = connect_for(study, tables or [])
    with db:
        _check_results(db)
        if no_book_text:
            without_book_text(db)
        paths = [path for format in formats or ["csv"] for path in export_files(db, folder, format, tables or [])]
        if no_book_text:
            from tellshow_assets.report.write import write_report

            write_report(db, folder / "report", book_text=False)
            paths.append(folder / "report" / "index.html")
    if not paths:
        raise StudyError("These tables have nothing to show in that format. Try --format csv, or other tables.")
    print(f"Wrote {paths[0]}" if len(paths) == 1 else f"Wrote {len(paths)} files in {folder}")
    if note:
        print(note)
    if no_book_text and folder != usual:
        _warn_of_others(folder, paths)


def _check_results(db: DuckDBPyConnection) -> None:
    stored = set(db.sql("SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal").fetchall())
    declared = {(name, column) for name, each in PUBLISHED.items() if isinstance(each, Table) for column in each.names}
    if not (declared <= stored and PUBLISHED.keys() <= {name for name, _ in stored}):
        raise StudyError("These results are from another version of tellshow. Renew them with `tellshow run`.")


def _warn_of_others(folder: Path, written: list[Path]) -> None:
    ours = {*written, *(folder / "report" / "index_files").rglob("*")}
    if other := next((path for path in folder.rglob("*") if path.is_file() and path not in ours), None):
        print(f"The folder also has files from before, such as {other.name}. Those may hold book text.")
