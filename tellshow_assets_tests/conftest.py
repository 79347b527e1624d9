"""The order of the tests, and two finished studies, of which each test that changes one gets a copy."""

import gc
import shutil

import pytest

from tellshow_assets_tests.fake_server import FakeServer, retell
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import make_study, make_whole_study, run

SLOWEST_FILES = {
    "test_edits.py",
    "test_ui.py",
    "test_marks.py",
    "test_sharing.py",
    "test_stopping.py",
    "test_habits.py",
}
gc.set_threshold(100_000)  # with all these libraries loaded, a full collection takes half a second


def pytest_collection_modifyitems(items):
    """The slowest come first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


@pytest.fixture(scope="session")
def _finished(tmp_path_factory):
    with FakeServer() as server:
        folder = make_study(tmp_path_factory.mktemp("finished") / "Zoé's «first» study", server, lm="concurrency = 2")
        assert run(folder) == 0
        yield folder, server


@pytest.fixture
def finished_study(_finished):
    """Three stories, run to the end, under a name that needs quoting. Only to be read."""
    return _finished[0]


@pytest.fixture
def study_server(_finished):
    """That study's server, which has yet to be asked anything in this test."""
    server = _finished[1]
    server.reply = retell
    server.requests.clear()
    return server


@pytest.fixture
def study_copy(finished_study, study_server, tmp_path):
    return shutil.copytree(finished_study, tmp_path / finished_study.name)


@pytest.fixture(scope="session")
def whole_study(tmp_path_factory):
    """Run to the end, with a server that stays up. Only to be copied."""
    with FakeServer() as server:
        folder = make_whole_study(tmp_path_factory.mktemp("whole") / "study", server)
        refresh(folder)
        yield folder


@pytest.fixture
def whole_copy(whole_study, tmp_path):
    return shutil.copytree(whole_study, tmp_path / "study")
