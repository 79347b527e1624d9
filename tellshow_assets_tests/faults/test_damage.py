"""Damaged files of our own are mended with no help from the user, and at the least cost."""

import os
import re
import sqlite3
from contextlib import closing

import duckdb
import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core.folders import RESULTS
from tellshow_assets_tests.faults.runs import quickly, refresh
from tellshow_assets_tests.studies import query, run, snapshot


def overwrite(path, start, length):
    with path.open("rb+") as file:
        file.seek(start)
        file.write(b"\xa5" * length)


DAMAGE = {
    "header": lambda path: overwrite(path, 0, 3 * 4096),
    "truncated": lambda path: os.truncate(path, path.stat().st_size * 2 // 3),
}


def in_the_rows(path):
    """A block that nothing reads before the run is under way."""
    with duckdb.connect(path, read_only=True) as db:
        [(block, offset)] = (
            db.sql("""SELECT block_id, block_offset FROM pragma_storage_info('"retellings_fake_summarize retellings"')
            WHERE column_name = 'text' AND segment_type = 'VARCHAR' LIMIT 1""").fetchall()
        )
    overwrite(path, 3 * 4096 + block * 2**18 + offset + 100, 1)


@pytest.mark.slow
def test_a_run_mends_each_store_and_retells_nothing(study_copy, study_server, capsys):
    private, before = study_copy / ".tellshow", (snapshot(study_copy), query(study_copy, "FROM changes"))
    working, cache = private / "working.duckdb", private / "cache.sqlite"

    def mended(*names, options=()):
        with quickly():
            assert run(study_copy, *options) == 0
        said = capsys.readouterr().err
        assert all(re.search(f"{name}.* was damaged", said) for name in names), said
        assert study_server.requests == []
        return snapshot(study_copy), query(study_copy, "FROM changes")

    in_the_rows(working)
    assert mended("working.duckdb") == before
    with closing(sqlite3.connect(cache)) as db, db:
        db.execute("UPDATE entries SET value = '{}' WHERE key = (SELECT min(key) FROM entries WHERE kind = 'file')")
    DAMAGE["header"](working)
    mended("working.duckdb", "cache.sqlite", options=["--until", "retellings"])
    DAMAGE["truncated"](working)
    DAMAGE["header"](private / "dagster" / "history" / "runs.db")
    DAMAGE["header"](cache)
    assert mended("working.duckdb", "Dagster", "cache.sqlite") == before

    (study_copy / RESULTS).chmod(0o644)
    DAMAGE["header"](study_copy / RESULTS)
    assert main(["sql", str(study_copy), "FROM books"]) == 1
    assert "`tellshow run` writes it again" in capsys.readouterr().err
    refresh(study_copy, report=False)
    assert snapshot(study_copy) == before[0]
