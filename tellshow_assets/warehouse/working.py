"""The private working database: behind a file lock, one short transaction at a time.

Each stage has its own copy of every table that it writes. A table's plain name means only what `connection` is told.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
from filelock import FileLock

from tellshow_assets.core.errors import DISK_ADVICE, DamageError, StorageError, StudyError
from tellshow_assets.core.schema import Table, literal
from tellshow_assets.warehouse.foreign import has_code

FORMAT = 2
Rows = Mapping[Table, pd.DataFrame]
Writers = Mapping[Table, Collection[str]]  # the stages whose rows a table is to have
# Damage has no class of its own, and DuckDB reports a failed write as a failed transaction.
_DAMAGE = re.compile(r"corrupt|not a valid DuckDB|read enough bytes|serializ|replaying WAL", re.IGNORECASE)
_NO_EXTENSIONS: dict[str, Any] = {"autoload_known_extensions": False}
_FILE_ERRORS = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException, duckdb.ConnectionException)


def rows_of(table: Table, stages: Collection[str]) -> str:
    """A query for what these stages wrote, with a column `stage`."""
    nothing = ", ".join(f'NULL::{column.type} AS "{column.name}"' for column in table.columns)
    parts = [f'SELECT {literal(stage)} AS stage, {table.column_list} FROM "{stage} {table.name}"' for stage in stages]
    return " UNION ALL ".join(parts) or f"SELECT '' AS stage, {nothing} WHERE false"


class Working:
    """All its rows follow from the study and its record, so the way to mend it or to migrate it is to start again."""

    def __init__(self, path: Path) -> None:
        if "?" in str(path):
            raise StudyError(f"DuckDB can't write to {path}, since the path has a question mark. Rename that folder.")
        self.path = path
        self._is_discarded = False

    def receipts(self) -> dict[str, dict[str, Any]]:
        """What was stored with each stage's rows. None, if the file is of an older format or has someone's code."""
        if not self.path.exists():
            return {}
        try:
            with self.connection(read_only=True) as db:  # or merely opening it would merge its log
                [(format,)] = db.execute("SELECT coalesce(max(version::INTEGER), 0) FROM format").fetchall()
                if format > FORMAT:
                    raise StudyError(f"{self.path} was written by a newer tellshow. Upgrade it to use this study.")
                rows = db.execute("FROM stages").fetchall() if format == FORMAT and not has_code(db) else []
        except duckdb.Error:
            return {}
        return {stage: json.loads(receipt) for stage, receipt in rows}

    def start_again(self) -> None:
        self._discard()
        self._is_discarded = False
        with self._transaction() as db:
            db.execute(f"CREATE TABLE format AS SELECT {FORMAT} AS version")
            db.execute("CREATE TABLE stages (stage VARCHAR, receipt VARCHAR)")

    def _discard(self) -> None:
        self._is_discarded = True
        for path in (*self.path.parent.glob(f"{self.path.name}.wal*"), self.path):
            path.unlink(missing_ok=True)

    @contextmanager
    def connection(
        self, tables: Writers | None = None, *, read_only: bool = False, folder: Path | None = None
    ) -> Iterator[duckdb.DuckDBPyConnection]:
        """It has these tables. It can reach no other file, but for those in `folder`, and no network."""
        damage = DamageError(f"{self.path} was damaged, so it is rebuilt. That retells nothing.")
        if self._is_discarded:
            raise damage
        with FileLock(self.path.with_suffix(".lock")):
            try:
                with self._reaching(folder) if folder else self._attached(read_only) as db:
                    for table, stages in (tables or {}).items():
                        db.execute(f"CREATE TEMP VIEW {table.name} AS {rows_of(table, stages)}")
                    yield db
            except duckdb.Error as error:
                if _DAMAGE.search(re.sub(r'".*?"', "", str(error))):  # a path may have any words
                    self._discard()
                    raise damage from error
                if isinstance(error, _FILE_ERRORS):
                    advice = f"{DISK_ADVICE} Close any program that has {self.path} open."
                    raise StorageError(f"{str(error).rstrip('.')}. {advice}") from error
                raise

    @contextmanager
    def _reaching(self, folder: Path) -> Iterator[duckdb.DuckDBPyConnection]:
        with duckdb.connect(f"duckdb:{self.path}", config=_NO_EXTENSIONS) as db:
            db.execute(f"SET allowed_directories = [{literal(str(folder))}]")
            db.execute("SET enable_external_access = false; SET enable_progress_bar = false")
            yield db

    @contextmanager
    def _attached(self, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        """Attaching the file takes a sixth of the time that starting DuckDB does, and a run does it a hundred times."""
        self._duckdb.execute(f"ATTACH {literal(str(self.path))} AS working (TYPE duckdb, READ_ONLY {read_only})")
        try:
            with self._duckdb.cursor() as db:
                db.execute("USE working; SET enable_progress_bar = false")
                yield db
        finally:
            self._duckdb.execute("DETACH working")

    @cached_property
    def _duckdb(self) -> duckdb.DuckDBPyConnection:
        db = duckdb.connect(config=_NO_EXTENSIONS | {"temp_directory": f"{self.path}.tmp"})
        paths = ", ".join(literal(f"{self.path}{log}") for log in ("", ".wal", ".wal.checkpoint", ".wal.recovery"))
        db.execute(f"SET allowed_paths = [{paths}]; SET enable_external_access = false")
        return db

    @contextmanager
    def _transaction(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self.connection() as db:
            db.begin()
            yield db
            db.commit()

    def store(self, stage: str, receipt: dict[str, Any], rows: Rows) -> None:
        """Replace a stage's receipt and these tables of its own, all or nothing."""
        with self._transaction() as db:
            for table, frame in rows.items():
                db.execute(f'CREATE OR REPLACE TABLE "{stage} {table.name}" ({table.column_definitions})')
                if len(frame):
                    db.register("frame", frame)
                    db.execute(f'INSERT INTO "{stage} {table.name}" SELECT {table.column_list} FROM frame')
            db.execute("DELETE FROM stages WHERE stage = ?", [stage])
            db.execute("INSERT INTO stages VALUES (?, ?)", [stage, json.dumps(receipt)])

    def keep_only(self, stages: Collection[str]) -> None:
        """Remove the records and rows of all other stages."""
        with self._transaction() as db:
            db.execute("DELETE FROM stages WHERE NOT list_contains(?, stage)", [list(stages)])
            for (name,) in db.execute(
                r"SELECT table_name FROM duckdb_tables() WHERE table_name ~ '\w+ \w+'"
            ).fetchall():
                if name.split()[0] not in stages:
                    db.execute(f'DROP TABLE "{name}"')
