import shutil

import pytest

from tellshow_assets_tests.fake_server import retell
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import STORIES, snapshot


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
