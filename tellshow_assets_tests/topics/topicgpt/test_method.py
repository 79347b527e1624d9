from functools import partial

import pandas as pd
import pytest

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.record import Record
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.topics.methods.topicgpt.asking import ask
from tellshow_assets.topics.methods.topicgpt.method import Labeller
from tellshow_assets.topics.methods.topicgpt.settings import TopicGpt
from tellshow_assets_tests.fake_server import FakeServer, completion, failure, user_message


def echo(request):
    """Answers with the passage, so that a test's passages are the model's answers."""
    return completion(user_message(request).split("Passage:\n")[1].split("\n\n")[0])


def label(folder, server, texts, language="en", **settings):
    passages = pd.DataFrame({"passage_id": [f"{n:03}" for n in range(len(texts))], "text": texts, "language": language})
    lm = LanguageModel(backend="openai", model="fake", base_url=server.base_url, retries=0, languages=["en"])
    cache = Cache(folder / "cache.sqlite")
    with Record(folder / "record") as record, Reteller(lm, folder, cache, record) as reteller:
        labeller = Labeller(TopicGpt(**settings), partial(ask, reteller, record, "en"))
        labeller.grow_pool(passages)
        return labeller, labeller.assign(passages)


def test_weights_are_reciprocal_ranks_and_what_is_not_used_is_counted(tmp_path):
    texts = ["War\nLove", "<think>Sea</think>love\nSpace\nAs you asked, these are all that I found.\nWAR", "None"]
    with FakeServer(echo) as server:
        labeller, fit = label(tmp_path, server, texts, topics=["Time"])
    assert labeller.pool == ["love", "Time", "War"]
    assert (fit.labels.tolist(), fit.passage_ids.tolist()) == (["love", "War"], ["000", "001"])
    assert fit.weights.tolist() == [[0.5, 1], [1, 0.5]]
    counts = [(each["status"], each["ignored_lines"], each["unknown_labels"]) for each in labeller.answers[3:]]
    assert counts == [("ok", 0, 0), ("ok", 1, 1), ("no_topic", 1, 0)]


def test_the_pool_keeps_the_commonest_and_later_batches_see_it(tmp_path):
    texts = [f"Rare {n}\nCommon" for n in range(20)]
    with FakeServer(echo) as server:
        labeller, _ = label(tmp_path, server, texts, several=True, max_topics=3, topics=["Given"])
    assert labeller.pool == ["Common", "Given", "Rare 0"]
    assert "so far:\nCommon\nGiven\nRare 0\n\n" in user_message(server.requests[19])
    assert sum(not row["in_pool"] for row in labeller.pool_rows()) == 19


def test_an_outage_resumes_and_nothing_is_asked_twice(tmp_path):
    texts = [f"Topic{n}" for n in range(20)]
    with FakeServer(lambda request: echo(request) if len(server.requests) <= 9 else failure(500, "down")) as server:
        with pytest.raises(StudyError, match="failed 7 of 8"):
            label(tmp_path, server, texts)
        server.reply, server.requests = echo, []
        assert len(label(tmp_path, server, texts)[1].labels) == 20
        label(tmp_path, server, texts)
    assert len(server.requests) == 11 + 20


def test_a_lone_failed_suggestion_is_not_asked_again_so_the_pool_stays(tmp_path):
    with FakeServer(lambda request: failure(500, "odd") if "Sea" in user_message(request) else echo(request)) as server:
        label(tmp_path, server, ["Sea", "War", "Love"])
        server.reply, server.requests = echo, []
        assert label(tmp_path, server, ["Sea", "War", "Love"])[0].pool == ["Love", "War"]
    assert len(server.requests) == 1


def test_a_passage_in_a_language_that_the_model_lacks_is_not_sent(tmp_path):
    with FakeServer(echo) as server:
        labeller, fit = label(tmp_path, server, ["Krieg"], "de", sample=0, topics=["War"])
    assert (fit, server.requests, labeller.answers[0]["status"]) == (None, [], "language")
