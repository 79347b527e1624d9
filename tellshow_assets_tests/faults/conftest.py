import shutil

import pytest

from tellshow_assets_tests.fake_server import FakeServer, retell
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import STORIES, make_whole_study, snapshot


@pytest.fixture(scope="session")
def whole_study(tmp_path_factory):
    """Run to the end, with a server that stays up. Only to be copied."""
    with FakeServer() as server:
        folder = make_whole_study(tmp_path_factory.mktemp("whole") / "study", server)
        refresh(folder)
        yield folder


@pytest.fixture
def grown_study(study_copy):
    """Published, and since then given another book."""
    shutil.copy(STORIES[3], study_copy / "books")
    return study_copy


@pytest.fixture(scope="session")
def undisturbed_tables(_finished, tmp_path_factory):
    """What a run of `grown_study` should end with."""
    folder = shutil.copytree(_finished[0], tmp_path_factory.mktemp("undisturbed") / "study")
    shutil.copy(STORIES[3], folder / "books")
    _finished[1].reply = retell
    refresh(folder, report=False)
    return snapshot(folder)


@pytest.fixture
def whole_copy(whole_study, tmp_path):
    return shutil.copytree(whole_study, tmp_path / "study")
