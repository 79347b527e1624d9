"""kill -9 and Ctrl-C in every stage, and at every point of publishing."""

import os
import shutil
import signal
import time
from unittest.mock import patch

import pytest

from tellshow_assets.defs.graph import study_stages
from tellshow_assets.folders import RESULTS
from tellshow_assets.report import write
from tellshow_assets.study import load_study
from tellshow_assets.warehouse import publish, working
from tellshow_assets_tests.faults.runs import in_child, published, refresh
from tellshow_assets_tests.studies import STORIES, query, run, snapshot

# Functions of the module, in the order that they are reached, and what has been replaced by then.
PUBLISHING = {
    "_create": (publish, set()),
    "_data_files": (write, set()),
    "_put_page": (write, set()),
    "_swap": (publish, {"report"}),
    "_set_aside_if_edited": (publish, {"report", RESULTS.name}),
}


def stopped_run(folder, stop, passed):
    """Send the signal at the first point that is not among `passed`. A stage's is between its rows and their commit."""

    def reach(point):
        if point not in passed:
            (folder.parent / "stopped at").write_text(point)
            os.killpg(0, stop)
            time.sleep(60)

    def reaching(function, name):
        return lambda *arguments: reach(name(arguments)) or function(*arguments)

    for name, (module, _) in PUBLISHING.items():
        setattr(module, name, reaching(getattr(module, name), lambda _, name=name: name))
    store = working.Working.store

    def storing(self, stage, *rest):
        with patch.object(working, "asdict", reaching(working.asdict, lambda _: stage)):
            store(self, stage, *rest)

    working.Working.store = storing
    return run(folder) if stop == signal.SIGINT else refresh(folder)


def outdated_copy(study, folder):
    shutil.copytree(study, folder, ignore=shutil.ignore_patterns("working.duckdb"))
    shutil.copy(STORIES[4], folder / "books")
    return folder


@pytest.fixture(scope="module")
def undisturbed(whole_study, tmp_path_factory):
    folder = outdated_copy(whole_study, tmp_path_factory.mktemp("undisturbed") / "study")
    refresh(folder)
    return folder


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl_c"])
def test_a_chain_of_runs_each_stopped_at_the_next_point(whole_study, undisturbed, tmp_path, stop):
    folder = outdated_copy(whole_study, tmp_path / "study")
    before, passed = published(folder), []
    points = {*(stage.name for stage in study_stages(load_study(folder))), *PUBLISHING}
    for _ in points:
        status, said = in_child(stopped_run, folder, stop, passed)
        if stop == signal.SIGINT:
            assert (status, said.splitlines()[-1]) == (1, "tellshow: Stopped. The next run goes on from here."), said
            assert "Traceback" not in said
        else:
            assert status == -stop, said
        passed.append((tmp_path / "stopped at").read_text())
        replaced = {name.split("/")[0] for name, _ in published(folder).items() ^ before.items()}
        assert replaced == (PUBLISHING[passed[-1]][1] if passed[-1] in PUBLISHING else set()), passed[-1]
        assert query(folder, "SELECT count(*) FROM books") == [(5 if RESULTS.name in replaced else 4,)]
    assert set(passed) == points
    refresh(folder)
    assert snapshot(folder) == snapshot(undisturbed)
    assert query(folder, "SELECT change, file FROM changes") == query(undisturbed, "SELECT change, file FROM changes")
    forms = {(name, content) for name, content in published(undisturbed).items() if name.startswith("forms/")}
    assert forms < published(folder).items()
    assert not [path for path in folder.rglob("*") if "draft" in path.name or "edited" in path.name]
