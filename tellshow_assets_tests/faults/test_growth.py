"""A schedule may refresh a study every day for years."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from tellshow_assets.corpus.tables import BOOK_METADATA
from tellshow_assets.defs import home
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets_tests.faults.runs import quickly, refresh
from tellshow_assets_tests.pipeline.test_stages import run_all
from tellshow_assets_tests.studies import QUICK, edit, make_study, run


def large_stage(name, day, rows):
    def build(inputs):
        random = np.random.default_rng(day)
        values = [random.bytes(50).hex() for _ in range(rows)]
        frame = pd.DataFrame({"book_id": values, "field": name, "value": values})
        return Built({BOOK_METADATA: frame}, files={name: random.bytes(rows * 20)})

    return Stage(name, "group", "", build, [BOOK_METADATA], sources=[Source(name, value=lambda study: day)])


@pytest.mark.slow
def test_rebuilding_large_tables_grows_neither_database(tmp_path):
    """The stages share a table, and one of them never changes."""
    sizes = []
    for day in range(8):
        with quickly():
            run_all(tmp_path, large_stage("a", day, 8_000), large_stage("b", 0, 30_000))
        sizes.append([(tmp_path / ".tellshow" / name).stat().st_size for name in ("working.duckdb", "cache.sqlite")])
    assert (np.max(sizes[4:], axis=0) <= 1.1 * np.max(sizes[:4], axis=0)).all(), sizes


def rows_by_table(folder):
    counts = {}
    for path in [folder / "history" / "runs.db", folder / "history" / "runs" / "index.db"]:
        with closing(sqlite3.connect(path)) as db:
            for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                counts[name] = db.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
    return counts | {"files": len(list(folder.rglob("*.db")))}


@pytest.mark.slow
def test_dagster_keeps_only_the_last_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(home, "RUNS_KEPT", 1)
    folder, counts = make_study(tmp_path, books=1, settings=f'refresh.cron = "0 3 * * *"\n{QUICK}'), []
    for _ in range(3):  # with a schedule, even a run with nothing to do is Dagster's
        with quickly():
            assert run(folder, "--until", "passages") == 0
        counts.append(rows_by_table(folder / ".tellshow" / "dagster"))
    assert counts[2]["runs"] == 2
    assert all(count <= counts[1][name] for name, count in counts[2].items()), counts


@pytest.mark.slow
def test_the_cache_gains_no_entry_without_new_text(whole_copy):
    def entries():
        refresh(whole_copy, report=False)
        with closing(sqlite3.connect(whole_copy / ".tellshow" / "cache.sqlite")) as db:
            # How many forms there are follows the topics. The first test covers such files.
            return dict(db.execute("SELECT kind, count(*) FROM entries WHERE kind NOT LIKE '%file%' GROUP BY kind"))

    before = entries()
    edit(whole_copy / "study.toml", "iterations = 30", "iterations = 31")
    edit(whole_copy / "annotations" / "passages_model-labelled_broad.csv", "no,no,no", "yes,no,no")
    edit(whole_copy / "labels" / "quotes.csv", "love; dating", "death")
    assert entries() == before
