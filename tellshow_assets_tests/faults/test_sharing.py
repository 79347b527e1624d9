"""Two runs at once, and readers that are left open."""

import signal
import sqlite3
import subprocess
import threading
from contextlib import closing

import duckdb
import pytest

from tellshow_assets.core.folders import RESULTS
from tellshow_assets.defs.home import open_instance
from tellshow_assets_tests.fake_server import retell
from tellshow_assets_tests.faults.runs import in_child, published
from tellshow_assets_tests.studies import edit, make_study, query, run, snapshot, started, wait_until


@pytest.mark.slow
def test_stopped_runs_keep_their_answers_and_runs_take_turns(finished_study, study_server, tmp_path):
    folder = make_study(tmp_path, study_server, lm="concurrency = 2")
    answers = threading.Semaphore(0)

    def on_permission(request):
        answers.acquire()
        return retell(request)

    study_server.reply = on_permission
    for stop in (signal.SIGKILL, signal.SIGINT):
        with started("run", folder, stderr=subprocess.PIPE) as process:
            asked = len(study_server.requests)
            answers.release(4)
            wait_until(lambda asked=asked: len(study_server.requests) >= asked + 6)
            process.send_signal(stop)
            said = process.communicate(timeout=120)[1]
        answers.release(2)  # the two that were in flight
    assert said.endswith("Stopped. The next run goes on from here.\n")
    assert not (folder / RESULTS).exists()

    asked = len(study_server.requests)
    with started("run", folder) as first:
        wait_until(lambda: len(study_server.requests) > asked)
        with started("run", folder, stderr=subprocess.PIPE) as second:
            assert "Waiting for another run" in second.stderr.readline()
            edit(folder / "study.toml", "[topics]", 'refresh.cron = "0 3 * * *"\n[topics]')  # to wait within Dagster
            with started("run", folder, stderr=subprocess.PIPE) as third:
                assert "Waiting for another run" in third.stderr.readline()
                third.send_signal(signal.SIGINT)
                assert third.stderr.read() == "tellshow: Stopped. The next run goes on from here.\n"
            answers.release(1000)
            assert (first.wait(), second.wait()) == (0, 0)
    assert snapshot(folder) == snapshot(finished_study)
    assert len(study_server.requests) < len(query(folder, "FROM passages")) + 12  # or no answer was kept
    with open_instance(folder) as instance:
        assert [each.is_finished for each in instance.get_runs()] == [True] * 4  # the second had nothing to do


@pytest.mark.slow
def test_readers_left_open(grown_study, undisturbed_tables):
    before, private = published(grown_study), grown_study / ".tellshow"
    with duckdb.connect(private / "working.duckdb", read_only=True):
        status, said = in_child(run, grown_study)
    assert (status, "Close any program" in said, "Traceback" in said) == (1, True, False)
    assert published(grown_study) == before

    with (
        duckdb.connect(grown_study / RESULTS, read_only=True) as results,
        closing(sqlite3.connect(private / "cache.sqlite")) as cache,
    ):
        cache.execute("SELECT key FROM entries").fetchone()
        assert in_child(run, grown_study)[0] == 0
        assert results.sql("SELECT count(*) FROM books").fetchall() == [(3,)]
    assert snapshot(grown_study) == undisturbed_tables
