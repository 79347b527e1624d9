"""When the schedule and the sensor ask for a run."""

import dagster as dg
import pytest

from tellshow_assets.defs import resources
from tellshow_assets.defs.build import JOB, build_defs
from tellshow_assets.defs.resources import PROCESS_TAG, RECHECK_TAG, live_runs
from tellshow_assets.pipeline.study import load_study
from tellshow_assets_tests.studies import edit, make_study

SETTINGS = '[topics]\nmethods = ["retell"]\nseeds = 1\n[refresh]\ncron = "0 3 * * *"\nwatch = true\n'


class Daemon:
    def __init__(self, folder, instance):
        self.definitions, self.instance, self.cursor = build_defs(load_study(folder)), instance, None

    def look(self):
        context = dg.build_sensor_context(self.instance, self.cursor, definitions=self.definitions)
        tick = self.definitions.resolve_sensor_def("changed_files").evaluate_tick(context)
        self.cursor = tick.cursor
        return tick.skip_message or "run"

    def strike(self):
        context = dg.build_schedule_context(self.instance, repository_def=self.definitions.get_repository_def())
        return self.definitions.resolve_schedule_def("scheduled_refresh").evaluate_tick(context)

    def start_run(self):
        return self.instance.create_run_for_job(self.definitions.resolve_job_def(JOB))


@pytest.fixture
def daemon(tmp_path):
    with dg.instance_for_test() as instance:
        yield Daemon(make_study(tmp_path, settings=SETTINGS), instance)


def test_a_file_must_lie_still(daemon, tmp_path):
    assert [daemon.look() == "run" for _ in range(3)] == [False, True, False]
    for size in (1, 2, 3):
        (tmp_path / "books" / "new.txt").write_text("word " * size)
        assert "being written" in daemon.look()
    assert daemon.look() == "run"
    (tmp_path / "results").mkdir()
    (tmp_path / "results" / "page.html").touch()
    assert daemon.look() == "No file has changed."


def test_runs_do_not_pile_up_and_no_change_is_missed(daemon):
    run = daemon.start_run()
    daemon.look()
    assert "working already" in daemon.look()
    assert not daemon.strike().run_requests
    daemon.instance.report_run_failed(run)
    assert daemon.look() == "run"
    assert RECHECK_TAG in daemon.strike().run_requests[0].tags


def test_an_outdated_graph_is_never_run(daemon, tmp_path):
    edit(tmp_path / "study.toml", "seeds = 1", "seeds = 0")
    assert "has a mistake" in daemon.strike().skip_message
    edit(tmp_path / "study.toml", "seeds = 0", "seeds = 2")
    assert daemon.strike().run_requests
    edit(tmp_path / "study.toml", '["retell"]', '["retell", "lda"]')
    daemon.look()
    assert "Reload definitions" in daemon.look()


def test_killed_runs_hold_nothing_up(daemon, monkeypatch):
    killed, repeated = daemon.start_run(), daemon.start_run()
    for run in (killed, repeated):  # a re-execution inherits the tag
        daemon.instance.add_run_tags(run.run_id, {PROCESS_TAG: f"{killed.run_id[:8]} 1 0"})
    assert [run.run_id for run in live_runs(daemon.instance)] == [repeated.run_id]
    monkeypatch.setattr(resources, "SECONDS_TO_START", -1)
    assert live_runs(daemon.instance) == []
