"""The private working database: behind a file lock, one short transaction at a time.

Every row carries the name of the stage that wrote it, so that a stage replaces its own rows and no others.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import duckdb
import pandas as pd
from filelock import FileLock

from tellshow_assets.core.errors import DISK_ADVICE, DamageError, StorageError, StudyError
from tellshow_assets.core.progress import log
from tellshow_assets.core.schema import Table, literal
from tellshow_assets.warehouse.foreign import has_code
from tellshow_assets.warehouse.tables import TABLES

FORMAT = 1
Rows = Mapping[Table, pd.DataFrame]
# Damage has no class of its own, and DuckDB reports a failed write as a failed transaction.
_DAMAGE = re.compile(r"corrupt|not a valid DuckDB|read enough bytes|serializ|replaying WAL", re.IGNORECASE)
_FILE_ERRORS = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException, duckdb.ConnectionException)


@dataclass(frozen=True)
class Record:
    """How a stage was last built."""

    inputs: str  # fingerprint of its settings and of the stages that it read
    version: str  # fingerprint of the rows that it wrote
    settled: bool  # False if building it again could give more, as after a server's outage
    faults: dict[str, list[str]]  # by check
    warnings: dict[str, list[str]]  # by check that stops nothing
    files: list[str]  # to publish, by path under results/
    counts: dict[str, int]  # rows, by table
    preview: str
    notes: list[str]

    @property
    def passed(self) -> bool:
        return not any(self.faults.values())


class Working:
    """All its rows follow from the study and the cache, so the way to mend it or to migrate it is to start again."""

    def __init__(self, path: Path) -> None:
        if "?" in str(path):
            raise StudyError(f"DuckDB can't write to {path}, since the path has a question mark. Rename that folder.")
        self.path = path
        self._failure: DamageError | None = None
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if path.exists() and not self._is_usable():
                self._discard()
            self._prepare()
        except DamageError as damage:
            log.warning(damage)
            self._failure = None
            self._prepare()

    def _is_usable(self) -> bool:
        try:
            with self.connection(read_only=True) as db:  # or merely opening it would merge its log
                [(format,)] = db.execute("SELECT coalesce(max(version::INTEGER), 0) FROM format").fetchall()
                if format > FORMAT:
                    raise StudyError(f"{self.path} was written by a newer tellshow. Upgrade it to use this study.")
                return format == FORMAT and not has_code(db)
        except duckdb.Error:
            return False

    def _discard(self) -> None:
        for path in (*self.path.parent.glob(f"{self.path.name}.wal*"), self.path):
            path.unlink(missing_ok=True)

    @contextmanager
    def connection(self, *, read_only: bool = False, folder: Path | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
        """It can reach no other file, but for those in `folder`, and no network."""
        if self._failure:
            raise self._failure
        with FileLock(self.path.with_suffix(".lock")):
            try:
                with duckdb.connect(f"duckdb:{self.path}", read_only, {"autoload_known_extensions": False}) as db:
                    db.execute(f"SET allowed_directories = [{literal(str(folder)) if folder else ''}]")
                    db.execute("SET enable_external_access = false; SET enable_progress_bar = false")
                    yield db
            except duckdb.Error as error:
                if _DAMAGE.search(re.sub(r'".*?"', "", str(error))):  # a path may have any words
                    self._discard()
                    self._failure = DamageError(f"{self.path} was damaged, so it is rebuilt. That retells nothing.")
                    raise self._failure from error
                if isinstance(error, _FILE_ERRORS):
                    advice = f"{DISK_ADVICE} Close any program that has {self.path} open."
                    raise StorageError(f"{str(error).rstrip('.')}. {advice}") from error
                raise

    @contextmanager
    def transaction(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self.connection() as db:
            db.begin()
            yield db
            db.commit()

    def _prepare(self) -> None:
        with self.transaction() as db:
            db.execute(f"CREATE TABLE IF NOT EXISTS format AS SELECT {FORMAT} AS version")
            db.execute("CREATE TABLE IF NOT EXISTS stages (stage VARCHAR, record VARCHAR)")
            found = dict(db.execute("SELECT table_name, comment FROM duckdb_tables()").fetchall())
            for table in TABLES:
                if found.get(table.name) != table.column_definitions:  # which needs no new format
                    db.execute(f"CREATE OR REPLACE TABLE {table.name} (stage VARCHAR, {table.column_definitions})")
                    db.execute(f"COMMENT ON TABLE {table.name} IS {literal(table.column_definitions)}")
                    db.execute("DELETE FROM stages")

    def query(self, sql: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
        """Run a query on the rows of all stages, current or not. A stage should read only those that it needs."""
        with self.connection() as db:
            return db.execute(sql, parameters).df()

    def read(self, table: Table, stage: str) -> pd.DataFrame:
        return self.query(f"SELECT {table.column_list} FROM {table.name} WHERE stage = ?", [stage])

    def records(self) -> dict[str, Record]:
        with self.connection() as db:
            rows = db.execute("SELECT stage, record FROM stages").fetchall()
        stored = {stage: json.loads(record) for stage, record in rows}
        # A record of another shape is from other code, whose rows are out of date anyway.
        return {stage: Record(**each) for stage, each in stored.items() if each.keys() == Record.__annotations__.keys()}

    def store(self, stage: str, rows: Rows, record: Record) -> None:
        """Replace a stage's rows and its record, all or nothing."""
        with self.transaction() as db:
            for name in ["stages", *(table.name for table in TABLES)]:
                db.execute(f"DELETE FROM {name} WHERE stage = ?", [stage])
            for table, frame in rows.items():
                if len(frame):
                    db.register("frame", frame)
                    db.execute(f"INSERT INTO {table.name} SELECT ?, {table.column_list} FROM frame", [stage])
            db.execute("INSERT INTO stages VALUES (?, ?)", [stage, json.dumps(asdict(record))])

    def outdate(self, stage: str) -> None:
        with self.transaction() as db:
            db.execute("DELETE FROM stages WHERE stage = ?", [stage])

    def keep_only(self, stages: Collection[str]) -> None:
        """Remove all that other stages left, with or without a record."""
        with self.transaction() as db:
            for name in ["stages", *(table.name for table in TABLES)]:
                db.execute(f"DELETE FROM {name} WHERE NOT list_contains(?, stage)", [list(stages)])
