"""The whole job on a real language model, which is fetched on first use."""

from tellshow_assets_tests.studies import make_study, query, run

SETTINGS = """
[corpus]
passage_words = 100
sample = 12
[lm.small]
model = "HuggingFaceTB/SmolLM2-135M-Instruct"
[topics]
methods = ["retell"]
k = 2
"""


def test_a_real_model_retells_and_topics_are_published(tmp_path, capsys):
    assert run(make_study(tmp_path, settings=SETTINGS)) == 0
    retellings = query(tmp_path, "SELECT text, revision, completion_tokens FROM retellings WHERE status = 'ok'")
    assert len({text for text, *_ in retellings}) >= 8
    assert all(revision and tokens for _, revision, tokens in retellings)
    topics = query(tmp_path, "SELECT words FROM themes")
    assert len(topics) == 2
    assert topics[0][0] in capsys.readouterr().out
