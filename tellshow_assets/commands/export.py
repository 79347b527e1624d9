"""`tellshow export`: the published tables as files."""

from pathlib import Path

from tellshow_assets.errors import StudyError
from tellshow_assets.export import export_tables
from tellshow_assets.folders import RESULTS, study_folder
from tellshow_assets.results import connect


def export(study: str | None, format: str, tables: list[str] | None, to: str | None) -> None:
    folder = Path(to) if to else study_folder(study) / RESULTS.with_name("export")
    with connect(study) as db:
        known = [name for (name,) in db.sql("SHOW TABLES").fetchall() if name.isidentifier()]
        for name in tables or []:
            if name not in known:
                raise StudyError(f"The results have no table {name!r}. They have {', '.join(known)}.")
        paths = export_tables(db, {name: f"FROM {name}" for name in tables or known}, folder, format)
    print(f"Wrote {paths[0]}" if len(paths) == 1 else f"Wrote {len(paths)} files in {folder}")
