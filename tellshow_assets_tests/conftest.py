"""One finished study, of which each test that changes it gets a copy."""

import shutil

import pytest

from tellshow_assets_tests.fake_server import FakeServer, retell
from tellshow_assets_tests.studies import make_study, run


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
