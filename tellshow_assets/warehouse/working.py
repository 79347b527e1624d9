"""The private working database: behind a file lock, one short transaction at a time.

Every row carries the name of the stage that wrote it, so that a stage replaces its own rows and no others.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import duckdb
import pandas as pd
from filelock import FileLock

from tellshow_assets.errors import StudyError
from tellshow_assets.warehouse.schema import Table, literal
from tellshow_assets.warehouse.tables import TABLES

FORMAT = 1
Rows = Mapping[Table, pd.DataFrame]
_FILE_ERRORS = (duckdb.IOException, duckdb.SerializationException, duckdb.FatalException, duckdb.ConnectionException)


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
    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with self.transaction() as db:
            self._prepare(db)

    @contextmanager
    def connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with FileLock(self.path.with_suffix(".lock")):
            try:
                with duckdb.connect(self.path, config={"autoinstall_known_extensions": False}) as db:
                    db.execute("SET enable_progress_bar = false")
                    yield db
            except _FILE_ERRORS as error:
                raise StudyError(
                    f"{str(error).rstrip('.')}. Check the disk's space, and close any program that has {self.path} "
                    "open. If that file is damaged, delete it: the next run rebuilds it and retells nothing."
                ) from error

    @contextmanager
    def transaction(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self.connection() as db:
            db.begin()
            yield db
            db.commit()

    def _prepare(self, db: duckdb.DuckDBPyConnection) -> None:
        db.execute(f"CREATE TABLE IF NOT EXISTS format AS SELECT {FORMAT} AS version")
        if db.execute("SELECT version FROM format").fetchall()[0][0] > FORMAT:
            raise StudyError(f"{self.path} was written by a newer tellshow. Upgrade tellshow to use this study.")
        db.execute("CREATE TABLE IF NOT EXISTS stages (stage VARCHAR, record VARCHAR)")
        declared = "SELECT table_name, comment FROM duckdb_tables()"
        found = dict(db.execute(declared).fetchall())
        # These rows all follow from the study and the cache, so a table whose declaration changed is rebuilt.
        for table in TABLES:
            if found.get(table.name) != table.column_definitions:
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
