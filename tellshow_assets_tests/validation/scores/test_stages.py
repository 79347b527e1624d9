"""One study with labels and every method that needs no embedding, from its books to the published scores and trends."""

import re
import shutil

import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core.folders import SAMPLE
from tellshow_assets.results import connect
from tellshow_assets.validation.scores.pairwise import pair_scores
from tellshow_assets_tests.fake_server import FakeServer, completion, retell, user_message
from tellshow_assets_tests.studies import STORIES, make_study, query, run

ONLY_TOPICGPT = '[validation]\nratings = []\n[topics]\nmethods = ["topicgpt"]'
SETTINGS = """
[corpus]
sample = 40
[vocabulary]
names = "keep"
[validation]
ratings = []
[retell]
prompts = ["summarize", "theme"]
[topics]
methods = ["lda", "retell", "topicgpt"]
k = [2, "topicgpt"]
seeds = 2
iterations = 20
[[question]]
name = "first"
topics = 1
by = ["gender", "decade"]
[[question]]
name = "lost"
topics = "no such label"
"""


def reply(request):
    asked = user_message(request)
    if "Topics so far" not in asked and "from the list" not in asked:
        return retell(request)
    return completion(f"1. {['Love', 'War', 'Time'][len(asked) % 3]}\n2. Unheard of")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with FakeServer(reply) as server:
        folder = make_study(tmp_path_factory.mktemp("study"), server, books=6, settings=SETTINGS)
        shutil.copytree(SAMPLE / "labels", folder / "labels")
        rows = [f"{story.name},Author {n},{1850 + 9 * n},{'fm'[n % 2]}" for n, story in enumerate(STORIES[:6])]
        (folder / "metadata.csv").write_text("\n".join(["file,author,year,gender", *rows]))
        assert run(folder) == 0
    return folder


def test_the_leaderboard_has_every_method_at_the_k_that_topicgpt_arrives_at(study):
    rows = query(study, "SELECT method, seeds, labelled, low < high, npmi IS NULL FROM leaderboard WHERE k = 3")
    [(labelled,)] = query(study, "SELECT count(DISTINCT passage_id) FROM passage_themes WHERE theme IS NOT NULL")
    assert sorted(rows) == [
        ("lda", 2, labelled, True, False),
        *[("retell", 2, labelled, True, False)] * 2,
        ("topicgpt", 1, labelled, True, True),
    ]


def test_scores_follow_from_the_published_tables(study):
    with connect(study) as db:
        labels = db.sql("SELECT * FROM passage_themes JOIN passages USING (passage_id)").df()
        topics = db.sql("SELECT * FROM passage_topics WHERE model_id = 'lda_k3_s2'").df()
    published = dict(query(study, "SELECT metric, value FROM scores WHERE model_id = 'lda_k3_s2' AND source = 'all'"))
    assert pair_scores(labels, topics)["value"].to_dict().items() < published.items()


def test_every_topic_has_its_trust_and_a_stability_if_it_has_other_seeds(study):
    joined = "topics JOIN topic_models USING (model_id) LEFT JOIN topic_trust t USING (model_id, topic)"
    rows = query(study, f"SELECT DISTINCT method, t.passages >= 0, stability IS NULL, sound IS NULL FROM {joined}")
    assert sorted(rows) == [("lda", True, False, False), ("retell", True, False, False), ("topicgpt", True, True, True)]


def test_prompts_are_compared_and_unknown_labels_counted(study):
    assert query(study, "SELECT prompt_a, prompt_b FROM prompt_divergence") == [("summarize", "theme")]
    assert query(study, "SELECT DISTINCT unknown_labels FROM topicgpt_answers WHERE step = 'assign'") == [(1,)]


def test_a_question_is_answered_as_the_table_of_all_topics_has_it_and_a_lost_one_is_reported(study):
    asked = query(study, "SELECT decade::VARCHAR, value FROM question_answers WHERE decade > 1850")
    general = query(study, "SELECT value, weight FROM group_shares WHERE field = 'decade' AND topic = 1")
    assert dict(asked) == pytest.approx(dict(general[1:]))
    assert query(study, "SELECT count(*) FROM rejected WHERE reason LIKE '%lost%no such label%'") == [(1,)]


def test_the_trend_command_takes_a_question_as_a_group(study, capsys):
    assert main(["trend", str(study), "--topic", "first", "--where", "year=1850..1900"]) == 0
    assert re.search(r"all +[+-]\d\S+ +\S+ to \S+ +\S+ to \S+ +6 +6", capsys.readouterr().out)


def test_a_model_that_assigns_nothing_gives_a_note_and_no_topics(tmp_path, capsys):
    with FakeServer(lambda _: completion("It is hard to say what this is all about.")) as server:
        assert run(make_study(tmp_path, server, books=1, settings=ONLY_TOPICGPT)) == 0
    assert "topicgpt_fake: There are no topics" in capsys.readouterr().err
    assert query(tmp_path, "SELECT DISTINCT status, ignored_lines FROM topicgpt_answers") == [("no_topic", 1)]
