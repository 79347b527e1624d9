"""The order of the tests, and two finished studies, of which each test that changes one gets a copy."""

import gc
import shutil
import signal

import pytest

from tellshow_assets_tests.fake_server import FakeServer, retell
from tellshow_assets_tests.faults.runs import quickly, refresh
from tellshow_assets_tests.studies import make_study, make_whole_study, run

SHARING_A_STUDY = {"export", "people", "report"}
SLOWEST = {"test_edits.py", "test_ui.py", "test_marks.py", *SHARING_A_STUDY}
gc.set_threshold(100_000)  # with all these libraries loaded, collecting is slow
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C, and so would its children


def _group(item):
    folder = item.path.parent.name
    return folder if folder in SHARING_A_STUDY else item.path.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A group runs on one worker, which makes its studies once. The slowest come first, so that all end together."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group(item)))
    items.sort(key=lambda item: _group(item) not in SLOWEST)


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


@pytest.fixture
def quick():
    with quickly():
        yield
