"""The whole job on a real language model, which is fetched on first use. The run itself then needs no network."""

import os
import subprocess
import sys
from contextlib import closing

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.record import Record
from tellshow_assets.lm.local import prepare
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import pin
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.topics.embedding import Embedder
from tellshow_assets.topics.pipelines import find_pipeline
from tellshow_assets_tests.fake_server import FakeServer
from tellshow_assets_tests.studies import make_study, query, started

SETTINGS = """
[corpus]
passage_words = 100
sample = 12
[lm.small]
model = "HuggingFaceTB/SmolLM2-135M-Instruct"
[topics]
k = 2
"""
# Every Python process of the run loads this. It refuses loopback too, where a proxy could pass a request on.
GUARD = """
import os, socket, sys

def refuse(event, arguments):
    sends = event in {"socket.connect", "socket.sendto", "socket.sendmsg"} and arguments[0].family != socket.AF_UNIX
    if sends or event in {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}:
        with open(os.path.join(os.path.dirname(__file__), "attempts"), "a") as file:
            print(event, arguments, file=file)
        raise OSError("This test has no network.")

sys.addaudithook(refuse)
"""


def fetch_models(folder, scratch):
    settings = load_study(folder).settings
    with closing(Cache(scratch / "cache.sqlite")) as cache, Record(scratch / "record") as record:
        prepare(settings.lm["small"], pin(settings.lm["small"], folder, cache, record))
        Embedder(pin(LanguageModel(model=settings.showtell.model), folder, cache, record)).embed(["A text."], cache)
    find_pipeline(settings.vocabulary.pipeline_for("en"), folder)


def test_a_real_model_retells_and_topics_are_published_without_a_connection(tmp_path):
    folder, attempts = make_study(tmp_path / "study", settings=SETTINGS), tmp_path / "attempts"
    fetch_models(folder, tmp_path)
    (tmp_path / "sitecustomize.py").write_text(GUARD)
    guarded = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    with started("run", folder, env=guarded, stdout=subprocess.PIPE) as process:
        summary = process.communicate()[0]
    assert not attempts.exists(), attempts.read_text()
    assert process.returncode == 0
    retellings = query(folder, "SELECT text, revision, completion_tokens FROM retellings WHERE status = 'ok'")
    assert len({text for text, *_ in retellings}) >= 8
    assert all(revision and tokens for _, revision, tokens in retellings)
    assert set(query(folder, "SELECT method FROM topic_models")) == {("lda",), ("retell",), ("showtell",)}
    topics = query(folder, "SELECT words FROM themes")
    assert len(topics) == 2
    assert topics[0][0] in summary

    with FakeServer() as server:  # the guard does see a connection
        connecting = f"import socket; socket.socket().connect({server.server_address})"
        assert subprocess.run([sys.executable, "-c", connecting], env=guarded, capture_output=True).returncode
    assert "socket.connect" in attempts.read_text()
