"""Show and tell through the command, with the real embedding model."""

import shutil

import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core.folders import SAMPLE
from tellshow_assets_tests.fake_server import FakeServer
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import make_study, query, run

SETTINGS = """
corpus = { sample = 24, passage_words = 150 }
vocabulary.min_documents = 1
topics = { k = 3, seeds = 1, iterations = 30, place_only = "new/*", seed_words.Marriage = ["wedding", "bride"] }
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with FakeServer() as server:
        folder = make_study(tmp_path_factory.mktemp("showtell"), server, settings=SETTINGS)
        assert run(folder) == 0
        yield folder


def test_every_passage_has_topics_and_those_not_retold_are_marked(study):
    ((passages,),) = query(study, "SELECT count(*) FROM passages")
    counts = "SELECT inferred, count(DISTINCT passage_id) FROM passage_topics SEMI JOIN themes USING (model_id)"
    assert dict(query(study, f"{counts} GROUP BY 1")) == {False: 24, True: passages - 24}
    assert query(study, "SELECT DISTINCT model_id FROM themes") == [("showtell_fake_summarize_k3_s1",)]
    assert query(study, "SELECT count(*) FROM topics WHERE label = 'Marriage'") == [(3,)]


def test_search_finds_a_story_by_meaning_and_by_a_passage(study, capsys):
    assert main(["search", str(study), "--top", "1", "shipwrecked sailors adrift on the ocean"]) == 0
    assert "Nine Days to Leeward" in capsys.readouterr().out
    ((passage_id,),) = query(study, "SELECT passage_id FROM passages WHERE book_id LIKE 'nine%' AND position = 5")
    assert main(["search", str(study), "--like", passage_id, "--top", "1", "--format", "csv"]) == 0
    found = capsys.readouterr().out
    assert "Nine Days to Leeward" in found
    assert passage_id not in found


def test_a_placed_book_and_a_users_label_change_no_model(study):
    words = "SELECT * FROM topic_words ORDER BY ALL"
    before = query(study, words)
    (study / "books" / "new").mkdir()
    shutil.copy(SAMPLE / "books" / "truck-nine.txt", study / "books" / "new")
    (study / "topic_labels.csv").write_text("topic,label\n2,=Mine\n")
    refresh(study, report=False, checks=True)
    assert query(study, words) == before
    placed = "SELECT round(sum(weight), 4) FROM book_topics WHERE book_id = 'new/truck-nine' GROUP BY model_id"
    assert query(study, placed) == [(1,)] * 3
    assert query(study, "SELECT label FROM themes WHERE topic = 2") == [("=Mine",)]
