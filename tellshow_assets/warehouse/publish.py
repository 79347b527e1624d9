"""Writing the read-only database that users query, and swapping it in at once."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import duckdb

from tellshow_assets.digests import file_digest
from tellshow_assets.errors import StudyError
from tellshow_assets.progress import log
from tellshow_assets.warehouse.cache import Cache
from tellshow_assets.warehouse.schema import Table, View, literal
from tellshow_assets.warehouse.tables import TABLES, VIEWS
from tellshow_assets.warehouse.tables.corpus import FRESHNESS
from tellshow_assets.warehouse.working import Working


def publish(working: Working, target: Path, current: Mapping[str, bool]) -> None:
    """Publish the rows of the stages that are current, and list the others as out of date."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.draft")
    for leftover in (draft, log_of(draft)):
        leftover.unlink(missing_ok=True)
    with working.connection() as db:
        # The old storage version is what lets DuckDB 1.x clients open the file.
        db.execute(f"ATTACH {literal(str(draft))} AS draft (STORAGE_VERSION 'v1.0.0')")
        for table in TABLES:
            if table.published:
                _copy(db, table, [stage for stage, is_current in current.items() if is_current])
        states = [(stage, "current" if is_current else "out of date") for stage, is_current in current.items()]
        db.executemany(f"INSERT INTO draft.{FRESHNESS.name} VALUES (?, ?)", states)
        db.execute("USE draft")
        for view in VIEWS:
            _create(db, view)
        db.execute("CHECKPOINT draft")
    _swap(draft, target)


def publish_files(folder: Path, files: Iterable[tuple[str, bytes]], cache: Cache) -> None:
    """Write these files, and remove those that we wrote before and that are now out of date.

    A file that someone has changed, such as a sheet filled in where it lay, is set aside and never lost.
    """
    outdated = cache.keys("published file")
    for name, content in files:
        outdated.discard(name)
        path, fingerprint = folder / name, hashlib.sha256(content).hexdigest()[:32]
        if path.exists() and file_digest(path) == fingerprint:
            continue
        _set_aside_if_edited(path, cache.get("published file", name))
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.draft")
        draft.write_bytes(content)
        draft.replace(path)
        cache.put("published file", name, fingerprint)
    for name in outdated:
        if (folder / name).resolve().is_relative_to(folder.resolve()):  # the cache may be someone else's
            _set_aside_if_edited(folder / name, cache.get("published file", name))
            (folder / name).unlink(missing_ok=True)
    cache.keep_only("published file", cache.keys("published file") - outdated)


def _set_aside_if_edited(path: Path, as_written: str | None) -> None:
    if path.suffix in {".csv", ".xlsx"} and path.exists() and (found := file_digest(path)) != as_written:
        kept = path.rename(path.with_stem(f"{path.stem} (edited {found[:6]})"))
        log.warning(f"{path} was edited, so it is kept as {kept.name}. A filled sheet belongs in annotations/.")


def _copy(db: duckdb.DuckDBPyConnection, table: Table, stages: list[str]) -> None:
    name = f"draft.{table.name}"
    db.execute(f"CREATE TABLE {name} ({table.column_definitions})")
    db.execute(
        f"INSERT INTO {name} SELECT {table.column_list} FROM {table.name} WHERE list_contains(?, stage)",
        [stages],
    )
    db.execute(f"COMMENT ON TABLE {name} IS {literal(table.comment)}")
    for column in table.columns:
        db.execute(f'COMMENT ON COLUMN {name}."{column.name}" IS {literal(column.comment)}')


def _create(db: duckdb.DuckDBPyConnection, view: View) -> None:
    db.execute(f"CREATE VIEW {view.name} AS {view.query}")
    db.execute(f"COMMENT ON VIEW {view.name} IS {literal(view.comment)}")
    read = _names_read(view)
    tables = [*TABLES, *(table for table in reversed(TABLES) if table.name in read)]  # the last comment wins
    comments = {column.name: column.comment for table in tables for column in table.columns} | view.comments
    for name in db.table(view.name).columns:
        db.execute(f'COMMENT ON COLUMN {view.name}."{name}" IS {literal(comments[name])}')


def _names_read(view: View) -> set[str]:
    names = set(re.findall(r"(?:FROM|JOIN)\s+(\w+)", view.query))
    return names.union(*(_names_read(other) for other in VIEWS if other.name in names - {view.name}))


def _swap(draft: Path, target: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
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
