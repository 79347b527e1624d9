"""Writing the read-only database that users query, and swapping it in at once."""

import hashlib
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
import pandas as pd

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.digests import file_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import set_aside
from tellshow_assets.core.record import Record
from tellshow_assets.core.schema import Table, View, literal
from tellshow_assets.warehouse.output_files import recognise
from tellshow_assets.warehouse.tables import FRESHNESS, TABLES, VIEWS, names_read
from tellshow_assets.warehouse.working import Working, Writers, rows_of

WRITTEN = "written-files"  # in the record, by fingerprint


@contextmanager
def drafted_database(target: Path, fill: Callable[[Path], None]) -> Iterator[Path]:
    """A draft that `fill` has written. It is published if the block succeeds."""
    with _draft_of(target) as draft:
        fill(draft)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        yield draft
        _swap(draft, target)


def fill_anew(working: Working, tables: Writers, freshness: pd.DataFrame, draft: Path) -> None:
    with working.connection(folder=draft.parent) as db, _attached(db, draft, freshness):
        for table in TABLES:
            if table.published and table is not FRESHNESS:
                _copy(db, table, rows_of(table, tables.get(table, ())))
        db.execute("USE draft")
        for view in VIEWS:
            _create(db, view)


def fill_as_before(working: Working, published: Path, freshness: pd.DataFrame, draft: Path) -> None:
    """Only `freshness` is new."""
    shutil.copyfile(published, draft)
    with working.connection(folder=draft.parent) as db, _attached(db, draft, freshness):
        pass


@contextmanager
def _attached(db: duckdb.DuckDBPyConnection, draft: Path, freshness: pd.DataFrame) -> Iterator[None]:
    # The old storage version is what lets DuckDB 1.x clients open the file.
    db.execute(f"ATTACH {literal(str(draft))} AS draft (STORAGE_VERSION 'v1.0.0')")
    db.begin()
    db.register("states", freshness)
    _copy(db, FRESHNESS, "FROM states")
    yield
    db.commit()
    db.execute("CHECKPOINT draft")


def _copy(db: duckdb.DuckDBPyConnection, table: Table, query: str) -> None:
    name = f"draft.{table.name}"
    db.execute(f"CREATE OR REPLACE TABLE {name} ({table.column_definitions})")
    db.execute(f"INSERT INTO {name} SELECT {table.column_list} FROM ({query})")
    db.execute(f"COMMENT ON TABLE {name} IS {literal(table.comment)}")
    for column in table.columns:
        db.execute(f'COMMENT ON COLUMN {name}."{column.name}" IS {literal(column.comment)}')


@contextmanager
def drafted_files(
    folder: Path, files: Iterable[tuple[str, bytes]], cache: Cache, record: Record, kept: Collection[str] = ()
) -> Iterator[None]:
    """Drafts of these files. If the block succeeds they are published, and our others removed, but for `kept`.

    A file that someone has changed, such as a sheet filled in where it lay, is set aside and never lost.
    """
    fingerprints, drafts = {}, {}
    with ExitStack() as stack:
        for name, content in files:
            path, fingerprints[name] = folder / name, hashlib.sha256(content).hexdigest()[:32]
            draft = stack.enter_context(_draft_of(path))
            if not path.exists() or file_digest(path) != fingerprints[name]:
                draft.write_bytes(content)
                drafts[name] = draft
        yield
        for name, fingerprint in fingerprints.items():
            if name in drafts:
                _set_aside_if_edited(folder / name, cache.get("published file", name), record)
                drafts[name].replace(folder / name)
            cache.put("published file", name, fingerprint)
            if not name.endswith(".html"):  # it may come along in a clone, where no cache knows it
                record.put(WRITTEN, fingerprint, True)
    for name in cache.keys("published file").difference(fingerprints, kept):
        if (folder / name).resolve().is_relative_to(folder.resolve()):  # the cache may be someone else's
            _set_aside_if_edited(folder / name, cache.get("published file", name), record)
            (folder / name).unlink(missing_ok=True)
    cache.keep_only("published file", [*fingerprints, *kept])


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """A free name beside a file. Nothing is left there, since it may be what filled the disk."""
    draft = path.with_name(f".{path.name}.draft")

    def clear() -> None:
        for leftover in (draft, log_of(draft)):
            leftover.unlink(missing_ok=True)

    path.parent.mkdir(parents=True, exist_ok=True)
    clear()
    try:
        yield draft
    finally:
        clear()


def _set_aside_if_edited(path: Path, as_written: str | None, record: Record) -> None:
    if not path.exists() or (found := file_digest(path)) == as_written or record.get(WRITTEN, found):
        return
    if path.suffix in {".csv", ".xlsx"}:
        set_aside(path, advice=" A filled sheet belongs in annotations/.")
    elif as_written or not recognise(path):  # a form of ours that the cache has forgotten holds no one's work
        set_aside(path)


def _create(db: duckdb.DuckDBPyConnection, view: View) -> None:
    db.execute(f"CREATE VIEW {view.name} AS {view.query}")
    db.execute(f"COMMENT ON VIEW {view.name} IS {literal(view.comment)}")
    read = names_read(view)
    published = [table for table in TABLES if table.published]
    tables = [*published, *(table for table in reversed(published) if table.name in read)]  # the last comment wins
    comments = {column.name: column.comment for table in tables for column in table.columns} | view.comments
    for name in db.table(view.name).columns:
        db.execute(f'COMMENT ON COLUMN {view.name}."{name}" IS {literal(comments[name])}')


def _swap(draft: Path, target: Path) -> None:
    # A client that writes to the published file leaves a log, which DuckDB would replay onto the new one.
    # The mode stops most such clients, but not root's. Windows can't replace a read-only file.
    if os.name == "posix":
        draft.chmod(0o444)
    log_of(target).unlink(missing_ok=True)
    try:
        draft.replace(target)
    except PermissionError as error:
        raise StudyError(f"{target} can't be replaced. Close any program that has it open, and run again.") from error


def log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
