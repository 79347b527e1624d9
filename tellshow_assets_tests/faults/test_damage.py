"""Damaged files of our own are mended with no help from the user, and at the least cost."""

import os
import re
import sqlite3
from contextlib import closing

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.commands.cli import main
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import DamageError
from tellshow_assets.core.folders import RESULTS
from tellshow_assets.core.salvage import PAGE_SIZE
from tellshow_assets_tests.faults.runs import quickly, refresh
from tellshow_assets_tests.studies import query, run, snapshot

# Sizes on both sides of what fits a page, and of what fits a chain of pages.
ENTRIES = {f"key {n}": f"value {n} " * 30 for n in range(600)} | {
    f"long {size}": bytes(range(251)) * 200 + b"x" * size for size in range(0, 4400, 400)
}


def overwrite(path, start, length):
    with path.open("rb+") as file:
        file.seek(start)
        file.write(b"\xa5" * length)


def in_the_rows(path):
    """A block that nothing reads before the run is under way."""
    with duckdb.connect(path, read_only=True) as db:
        [(block, offset)] = db.sql("""SELECT block_id, block_offset FROM pragma_storage_info('retellings')
            WHERE column_name = 'text' AND segment_type = 'VARCHAR' LIMIT 1""").fetchall()
    overwrite(path, 3 * 4096 + block * 2**18 + offset + 100, 1)


DAMAGE = {
    "header": lambda path: overwrite(path, 0, 3 * PAGE_SIZE),
    "truncated": lambda path: os.truncate(path, path.stat().st_size * 2 // 3),
    "page": lambda path: overwrite(path, path.read_bytes().index(b"value 300 ") // PAGE_SIZE * PAGE_SIZE, PAGE_SIZE),
    "value": lambda path: path.write_bytes(path.read_bytes().replace(b"value 300 ", b"value 301 ")),
}


def filled(path):
    with closing(Cache(path)) as cache:
        for key, value in ENTRIES.items():
            cache.put("answer", key, "what it was before")
            cache.put("answer", key, value)
    return path


def recovered(path):
    for _ in range(2):
        with closing(Cache(path)) as cache:
            try:
                return {key: value for key in ENTRIES if (value := cache.get("answer", key)) is not None}
            except DamageError:
                continue
    raise AssertionError("It is still damaged.")


@pytest.mark.parametrize(("damage", "most_lost"), [("header", 0), ("truncated", 7), ("page", 12), ("value", 1)])
def test_a_cache_loses_only_what_was_hit(tmp_path, damage, most_lost):
    path = filled(tmp_path / "cache.sqlite")
    DAMAGE[damage](path)
    found = recovered(path)
    assert found.items() <= ENTRIES.items()
    assert len(found) >= len(ENTRIES) - most_lost
    assert path.with_suffix(".damaged").exists()


@pytest.fixture(scope="module")
def whole_cache(tmp_path_factory):
    return filled(tmp_path_factory.mktemp("cache") / "cache.sqlite").read_bytes()


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(random=st.randoms(use_true_random=True))
def test_salvage_never_gives_a_wrong_value(whole_cache, tmp_path_factory, random):
    data = bytearray(whole_cache)
    for page in range(0, len(data), PAGE_SIZE):
        data[page + random.randrange(random.choice([40, PAGE_SIZE]))] = random.randrange(256)
    path = tmp_path_factory.mktemp("damaged") / "cache.sqlite"
    path.write_bytes(b"garbage" + data[7:])
    found = recovered(path)
    assert len(found) > 300
    assert all(value in (ENTRIES[key], "what it was before") for key, value in found.items())


def test_a_run_mends_each_store_and_retells_only_what_is_lost(study_copy, study_server, capsys):
    private, before = study_copy / ".tellshow", (snapshot(study_copy), query(study_copy, "FROM changes"))
    working, cache = private / "working.duckdb", private / "cache.sqlite"

    def mended(*names, retold=0):
        with quickly():
            assert run(study_copy) == 0
        said = capsys.readouterr().err
        assert all(re.search(f"{name}.* was damaged", said) for name in names), said
        assert (snapshot(study_copy), query(study_copy, "FROM changes")) == before
        assert len(study_server.requests) == retold

    in_the_rows(working)
    mended("working.duckdb")
    DAMAGE["truncated"](working)
    DAMAGE["header"](private / "dagster" / "history" / "runs.db")
    DAMAGE["header"](cache)
    mended("working.duckdb", "Dagster", "cache.sqlite")
    with closing(sqlite3.connect(cache)) as db, db:
        db.execute("UPDATE entries SET value = '{}' WHERE key = (SELECT min(key) FROM entries WHERE kind = 'answer')")
    DAMAGE["header"](working)
    mended("working.duckdb", "cache.sqlite", retold=1)

    (study_copy / RESULTS).chmod(0o644)
    DAMAGE["header"](study_copy / RESULTS)
    assert main(["sql", str(study_copy), "FROM books"]) == 1
    assert "`tellshow run` writes it again" in capsys.readouterr().err
    refresh(study_copy, report=False)
    assert snapshot(study_copy) == before[0]
