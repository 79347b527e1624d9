"""Stored files of an older format are migrated, and those of a newer one are left alone."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.warehouse import working
from tellshow_assets_tests.pipeline.test_stages import run_all, stage, values


def test_an_older_working_database_is_rebuilt(tmp_path, monkeypatch):
    built = []
    run_all(tmp_path, stage("a", built=built))
    with duckdb.connect(tmp_path / ".tellshow" / "working.duckdb") as db:
        db.execute("ALTER TABLE stages RENAME receipt TO of_another_shape")
    monkeypatch.setattr(working, "FORMAT", working.FORMAT + 1)
    for _ in range(2):
        run_all(tmp_path, stage("a", built=built))
    assert (built, values(tmp_path)) == (["a", "a"], {"a": "x"})


@pytest.mark.parametrize(
    ("name", "connect", "statement"),
    [
        ("working.duckdb", duckdb.connect, "UPDATE format SET version = 99"),
        ("working.duckdb", duckdb.connect, "PRAGMA disable_checkpoint_on_shutdown; UPDATE format SET version = 99"),
        ("cache.sqlite", sqlite3.connect, "PRAGMA user_version = 99"),
    ],
)
def test_a_newer_format_is_refused_unaltered(tmp_path, name, connect, statement):
    run_all(tmp_path, stage("a"))
    with closing(connect(tmp_path / ".tellshow" / name)) as db:
        db.execute(statement)
    before = {path: path.read_bytes() for path in (tmp_path / ".tellshow").glob(f"{name}*")}
    for _ in range(2):  # the first must give its lock back
        with pytest.raises(StudyError, match="newer tellshow"):
            run_all(tmp_path, stage("a"))
    assert {path: path.read_bytes() for path in (tmp_path / ".tellshow").glob(f"{name}*")} == before
