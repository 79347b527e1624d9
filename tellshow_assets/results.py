"""Opening a study's published results."""

from pathlib import Path

import duckdb

from tellshow_assets.errors import StudyError
from tellshow_assets.folders import RESULTS, study_folder
from tellshow_assets.warehouse.schema import literal


def connect(study: str | Path | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only connection to the results as they are now. It never blocks a run."""
    folder = study_folder(study)
    if not (folder / RESULTS).exists():
        raise StudyError(f"{folder} has no results yet. Make them with `tellshow run`.")
    # Attached, because connecting to the path again would give a notebook the file that it first opened.
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute(f"ATTACH {literal(str(folder / RESULTS))} AS tellshow (READ_ONLY); USE tellshow")
    return db
