"""`fit`, on a language model that tests decide."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import tellshow_assets as tellshow
from tellshow_assets.notebook import scratch
from tellshow_assets_tests.fake_server import completion
from tellshow_assets_tests.faults.runs import quickly
from tellshow_assets_tests.studies import STORIES

TEXTS = [line for story in STORIES[:3] for line in story.read_text("utf-8").splitlines() if len(line.split()) > 30]
PLAIN = {"vocabulary": {"names": "keep"}, "topics": {"iterations": 50}}


@pytest.fixture(autouse=True)
def _apart(tmp_path, monkeypatch):
    monkeypatch.setattr(scratch, "shared_cache", lambda: tmp_path / "cache")
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    with quickly():
        yield


@pytest.fixture
def lm(study_server):
    return {"fake": {"backend": "openai", "model": "fake", "base_url": study_server.base_url}}


def test_a_folder_gives_the_topics_of_its_study_and_is_retold_once(finished_study, study_server, lm, tmp_path, capsys):
    (tmp_path / "here" / "topic_labels.csv").write_text("topic,label\n1,Someone else's\n")
    before = sorted(finished_study.rglob("*"))
    model = tellshow.fit(finished_study, "retell", 3, lm=lm, topics={"iterations": 30})
    assert "Made retellings_fake_summarize" in capsys.readouterr().err
    for name in ("topics", "passage_topics", "book_topics"):
        published = tellshow.open_study(finished_study).sql(f"FROM {name} SEMI JOIN themes USING (model_id)")
        pd.testing.assert_frame_equal(getattr(model, name), published)
    asked = len(study_server.requests)
    assert len(tellshow.fit(finished_study / "books", "retell", 4, lm=lm, progress=False).themes) == 4
    assert (len(study_server.requests), capsys.readouterr().err) == (asked, "")
    assert sorted(finished_study.rglob("*")) == before
    assert [path.name for path in (tmp_path / "here").iterdir()] == ["topic_labels.csv"]


@pytest.mark.parametrize("method", ["showtell", "retell", "lda"])
def test_transform_places_texts_as_the_fit_did_also_once_saved(method, lm, tmp_path):
    model = tellshow.fit(TEXTS, method, 3, lm=lm, **PLAIN)
    model.save(tmp_path / "model")
    loaded = tellshow.load(tmp_path / "model")
    placed = loaded.transform(pd.Series(["", *TEXTS], index=["empty", *range(len(TEXTS))]))
    assert placed.loc["empty"].tolist() == [0, 0, 0]
    fitted = model.book_topics.pivot(index="book_id", columns="topic", values="weight")
    fitted = fitted.set_axis(fitted.index.str.removeprefix("text ").astype(int))
    difference = np.abs(placed.loc[fitted.index] - fitted).to_numpy().mean()
    assert difference < (1e-6 if method == "showtell" else 0.06)  # LDA's own weights are one random draw
    pd.testing.assert_frame_equal(loaded.topics, model.topics)
    assert loaded.passages["text"].tolist() == model.passages["text"].tolist()


def test_topicgpt_finds_its_own_k(lm, study_server):
    study_server.reply = lambda request: completion("Water" if "water" in str(request["messages"]) else "Land")
    model = tellshow.fit(TEXTS, "topicgpt", lm=lm)
    assert set(model.topics["label"]) == {"Water", "Land"}
    placed = model.transform(["The water rose.", "The road was dry."])
    assert model.topics.set_index("topic")["label"][placed.idxmax(axis=1)].tolist() == ["Water", "Land"]


def test_a_frame_keeps_its_books_and_rows_and_shows_itself():
    frame = pd.DataFrame({"Text": TEXTS, "Title": ["<b>One", "Two"] * (len(TEXTS) // 2) + ["Two"] * (len(TEXTS) % 2)})
    model = tellshow.fit(frame.assign(author="Anon", year="1901"), "lda", 3, **PLAIN)
    assert model.books[["title", "year", "language"]].to_numpy().tolist() == [
        ["<b>One", 1901, "en"],
        ["Two", 1901, "en"],
    ]
    assert all(text[:20] in TEXTS[row] for row, text in model.passages[["row", "text"]].to_numpy())
    assert len(model.book_themes) == 6
    for shown in (repr(model), model._repr_html_(), model.chart()._repr_svg_()):
        assert model.topics["label"][0].split(", ")[0] in shown


def test_the_transformer_works_in_a_pipeline():
    is_first = [text in STORIES[0].read_text("utf-8") for text in TEXTS]
    pipeline = clone(make_pipeline(tellshow.TopicTransformer("lda", 6, PLAIN), LogisticRegression(alpha=0.01)))
    pipeline.set_output(transform="pandas").fit(np.array(TEXTS, object), is_first)
    assert pipeline.score(TEXTS, is_first) > 1 - np.mean(is_first)
    assert pipeline[-1].feature_names_in_.tolist() == pipeline[0].model_.topics["label"].tolist()


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("no such folder", {}, "is not a folder"),
        ([], {}, "too small to model"),
        (["one text", None], {}, "at 1 is .* no string"),
        (pd.DataFrame({"body": TEXTS}), {}, "needs a column `text`"),
        (TEXTS, {"method": "bert"}, "'bert' is no method"),
        (TEXTS, {"k": 1}, "topics.k"),
        (TEXTS, {"sample": 10}, "takes a dict for each of corpus"),
    ],
)
def test_bad_input_gets_its_remedy(texts, options, message):
    with pytest.raises(tellshow.StudyError, match=message):
        tellshow.fit(texts, **{"method": "lda"} | options)


def test_saving_replaces_only_a_model(tmp_path):
    model = tellshow.fit(TEXTS, "lda", 2, **PLAIN)
    for _ in range(2):
        model.save(tmp_path / "model")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(tellshow.StudyError, match="not a model"):
        model.save(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_importing_loads_nothing_heavy_and_fit_needs_no_dagster():
    check = """import sys, tellshow_assets
assert not {"pandas", "numpy", "duckdb", "pydantic"} & set(sys.modules)
assert tellshow_assets.fit and "dagster" not in sys.modules"""
    subprocess.run([sys.executable, "-c", check], check=True)
