"""Opening a study's published results."""

from pathlib import Path

import duckdb

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import RESULTS, study_folder
from tellshow_assets.core.schema import literal
from tellshow_assets.warehouse.foreign import has_code


def connect(study: str | Path | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only connection to the results as they are now. It never blocks a run."""
    return open_results(study_folder(study) / RESULTS)


def open_results(path: Path) -> duckdb.DuckDBPyConnection:
    if not path.exists():
        raise StudyError(f"{path.parents[1]} has no results yet. Make them with `tellshow run`.")
    # Attached, because connecting to the path again would give a notebook the file that it first opened.
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    try:
        db.execute(f"ATTACH {literal(str(path))} AS tellshow (TYPE duckdb, READ_ONLY)")
    except duckdb.Error as error:
        raise StudyError(f"{path} can't be opened ({error}). `tellshow run` writes it again.") from error
    if has_code(db):
        raise StudyError(f"{path} has macros or views that tellshow did not write. `tellshow run` writes it again.")
    return db.execute("USE tellshow")
