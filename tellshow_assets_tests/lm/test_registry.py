"""A user's own engine."""

import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.backends import register_engine
from tellshow_assets.lm.registry import BACKENDS
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets_tests.lm.asking import ask
from tellshow_assets_tests.studies import make_study, query, run


@pytest.fixture(autouse=True)
def _unregister():
    yield
    BACKENDS.pop("mine", None)


def test_a_study_retells_with_it_and_asks_nothing_twice(tmp_path):
    batches, closed = [], []

    class Mine:
        def __init__(self, lm):
            self.model = lm.model

        def __call__(self, requests):
            batches.append(requests)
            return [f"Someone longs for home, says {self.model}." for _ in requests]

        def close(self):
            closed.append(self.model)

    register_engine("mine", Mine, batch_size=5)
    for sample in (12, 14):
        settings = f'corpus.sample = {sample}\nretell.prompts = "theme"\n[lm.own]\nbackend = "mine"\nmodel = "owl"'
        assert run(make_study(tmp_path, settings=settings), "--until", "retellings") == 0
    assert [len(batch) for batch in batches] == [5, 5, 2, 2]
    assert not any(request.start for batch in batches for request in batch)
    assert closed == ["owl", "owl"]
    rows = query(tmp_path, "SELECT model, text, status, count(*) FROM retellings GROUP BY ALL")
    assert rows == [("owl", "Someone longs for home, says owl.", "ok", 14)]


@pytest.mark.parametrize("texts", [["One."], ["One.", None]])
def test_answers_that_do_not_pair_with_the_requests_stop_the_run(reteller, texts):
    register_engine("mine", lambda lm: lambda requests: texts)
    with pytest.raises(StudyError, match="one string for each request"):
        ask(reteller(backend="mine", model="owl"), ["first", "second"])


def test_settings_are_checked_against_the_registry():
    register_engine("mine", print)
    with pytest.raises(ValueError, match=r"'mien' is not a backend\. Use local, vllm, openai, mine, import"):
        LanguageModel(backend="mien")
    with pytest.raises(ValueError, match="needs `model`"):
        LanguageModel(backend="mine")
    with pytest.raises(ValueError, match="built in"):
        register_engine("local", print)
