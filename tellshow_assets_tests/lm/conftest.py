from contextlib import ExitStack, closing

import pytest

from tellshow_assets.core import approval
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.record import Record
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel


@pytest.fixture(autouse=True)
def own_approvals(tmp_path, monkeypatch):
    monkeypatch.setattr(approval, "user_config_path", lambda _: tmp_path / "config")


@pytest.fixture
def own_models(tmp_path, monkeypatch):
    """Keeps converted test models out of the user's shared cache."""
    monkeypatch.setenv("TELLSHOW_CACHE", str(tmp_path / "models"))


@pytest.fixture
def reteller(tmp_path):
    """Makes retellers that share one record, as the runs of a study do."""
    with ExitStack() as stack:
        cache = stack.enter_context(closing(Cache(tmp_path / "cache.sqlite")))
        record = stack.enter_context(Record(tmp_path / "record"))

        def make(server=None, cards=(), **settings):
            if server:
                settings = {"backend": "openai", "model": "fake", "base_url": server.base_url, "retries": 0} | settings
            return stack.enter_context(Reteller(LanguageModel(**settings), tmp_path, cache, record, cards))

        yield make
