import shutil

import pytest

from tellshow_assets_tests.fake_server import FakeServer, retell
from tellshow_assets_tests.people.work import start_study


@pytest.fixture(scope="session")
def worked_study(tmp_path_factory):
    """Only to be copied."""
    with FakeServer() as server:
        yield start_study(tmp_path_factory.mktemp("worked") / "study", server), server


@pytest.fixture
def server(worked_study):
    server = worked_study[1]
    server.reply = retell
    server.requests.clear()
    return server


@pytest.fixture
def study(worked_study, server, tmp_path):
    return shutil.copytree(worked_study[0], tmp_path / "study")
