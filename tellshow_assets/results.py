"""Opening a study's published results."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import duckdb

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import PARTIAL, RESULTS, study_folder
from tellshow_assets.core.schema import literal
from tellshow_assets.warehouse.foreign import has_code
from tellshow_assets.warehouse.tables import FRESHNESS, VIEWS, names_read

# Version 0.1 published only `asset` and `status`.
_EARLIER_FRESHNESS = """CREATE TEMP VIEW freshness AS SELECT *, nullif(status, 'current') AS reason,
    []::VARCHAR[] AS "tables", if(status = 'current', 'earlier', NULL) AS version FROM tellshow.main.freshness"""


def connect(study: str | Path | None = None, *, newest: bool = False) -> duckdb.DuckDBPyConnection:
    """A read-only connection to the results as they are now. It never blocks a run.

    After a partial run those are the last whole ones. With `newest`, they are only what is up to date.
    """
    folder = study_folder(study)
    return open_results(folder / (PARTIAL if newest and (folder / PARTIAL).exists() else RESULTS))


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
    db.execute("USE tellshow")
    with suppress(duckdb.CatalogException):
        if "version" not in db.table(FRESHNESS.name).columns:
            db.execute(_EARLIER_FRESHNESS)
    return db


def connect_for(study: str | Path | None, names: Collection[str]) -> tuple[duckdb.DuckDBPyConnection, str | None]:
    """For one answer from these tables and views: the newest results that have them all, and what to say of that."""
    tables = {*names, *(table for view in VIEWS if view.name in names for table in names_read(view))}
    newest = connect(study, newest=True)
    outdated = newest.sql("""SELECT "tables" FROM freshness WHERE status != 'current'""").fetchall()
    if FRESHNESS.name in tables and outdated:
        return connect(study), None
    if not outdated or (tables and not any(tables.intersection(own) for (own,) in outdated)):
        return newest, None
    return connect(study), "Some of these results are out of date, as the table `freshness` says. Run the study."
