"""Writing the read-only database that users query, and swapping it in at once."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.digests import file_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log
from tellshow_assets.core.schema import Table, View, literal
from tellshow_assets.warehouse.tables import FRESHNESS, TABLES, VIEWS
from tellshow_assets.warehouse.working import Working


@contextmanager
def drafted_database(working: Working, target: Path, current: Mapping[str, bool]) -> Iterator[Path]:
    """A draft with the rows of the stages that are current. It is published if the block succeeds."""
    with _draft_of(target) as draft:
        with working.connection(folder=target.parent) as db:
            _fill(db, draft, current)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        yield draft
        _swap(draft, target)


@contextmanager
def drafted_files(folder: Path, files: Iterable[tuple[str, bytes]], cache: Cache) -> Iterator[None]:
    """Drafts of these files. If the block succeeds they are published, and our files that are out of date removed.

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
                _set_aside_if_edited(folder / name, cache.get("published file", name))
                drafts[name].replace(folder / name)
            cache.put("published file", name, fingerprint)
    for name in cache.keys("published file").difference(fingerprints):
        if (folder / name).resolve().is_relative_to(folder.resolve()):  # the cache may be someone else's
            _set_aside_if_edited(folder / name, cache.get("published file", name))
            (folder / name).unlink(missing_ok=True)
    cache.keep_only("published file", fingerprints)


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


def _fill(db: duckdb.DuckDBPyConnection, draft: Path, current: Mapping[str, bool]) -> None:
    # The old storage version is what lets DuckDB 1.x clients open the file.
    db.execute(f"ATTACH {literal(str(draft))} AS draft (STORAGE_VERSION 'v1.0.0')")
    db.begin()
    for table in TABLES:
        if table.published:
            _copy(db, table, [stage for stage, is_current in current.items() if is_current])
    states = [(stage, "current" if is_current else "out of date") for stage, is_current in current.items()]
    db.executemany(f"INSERT INTO draft.{FRESHNESS.name} VALUES (?, ?)", states)
    db.execute("USE draft")
    for view in VIEWS:
        _create(db, view)
    db.commit()
    db.execute("CHECKPOINT draft")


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
