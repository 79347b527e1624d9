"""A method and an asset from outside the package."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import tellshow_assets as tellshow
from tellshow_assets.core.folders import REPORT
from tellshow_assets.pipeline import plugins
from tellshow_assets.topics.registry import METHODS
from tellshow_assets_tests.browser import chromium
from tellshow_assets_tests.defs.dagster_view import View
from tellshow_assets_tests.faults.runs import quickly
from tellshow_assets_tests.studies import STORIES, edit, query, run

OWN = str(Path(__file__).with_name("own_additions.py"))


@pytest.fixture(autouse=True)
def _forgotten(monkeypatch):
    for name in (plugins.VARIABLE, "TELLSHOW_STUDY"):
        monkeypatch.setenv(name, "")
    yield
    METHODS.pop("nmf", None)
    plugins._load.cache_clear()


def test_an_own_method_is_scored_validated_and_in_the_report(whole_copy, capsys):
    edit(whole_copy / "study.toml", '["retell", "lda", "showtell"]', '["nmf", "lda"]')
    assert run(whole_copy) == 1
    assert "'nmf' is no method" in capsys.readouterr().err
    with quickly():
        assert run(whole_copy, "--with", OWN) == 0
    model = "nmf_fake_summarize_k3_s1"
    assert query(whole_copy, "SELECT DISTINCT model_id FROM themes") == [(model,)]
    assert query(whole_copy, "FROM leaderboard WHERE method = 'nmf' AND precision > 0 AND npmi IS NOT NULL")
    for table in ("concept_tests", "topic_trust", "rating_key", "group_shares"):
        assert query(whole_copy, f"FROM {table} WHERE model_id = '{model}'"), table
    [(label,)] = query(whole_copy, "SELECT label FROM themes WHERE topic = 1")
    with chromium() as browser:
        page = browser.new_page()
        page.goto((whole_copy / REPORT).as_uri())
        page.get_by_role("link", name=label).first.wait_for()
        assert "nmf (fake, summarize), 3 topics" in page.locator("main").inner_text()
        page.get_by_role("link", name="For the paper").click()
        assert "found by a method of our own, nmf," in page.locator("#methods").inner_text()


def test_an_own_asset_finds_the_rows_that_it_depends_on(study_copy, monkeypatch):
    monkeypatch.setenv("TELLSHOW_STUDY", str(study_copy))
    plugins.load_plugins([OWN])
    for story, names in [(STORIES[3], ["books", "shelf_list"]), (STORIES[4], None)]:
        shutil.copy(story, study_copy / "books")
        assert View(study_copy).run(names).success
        assert len((study_copy.parent / "shelf.csv").read_text("utf-8").splitlines()) == 2 + STORIES.index(story)


def test_a_fit_whose_parts_do_not_agree_is_refused(monkeypatch, tmp_path):
    def lopsided(material, k, seed):
        return tellshow.Fit(["sea"], np.ones((k, 1)), list(material.words), np.ones((1, k)))

    monkeypatch.setitem(METHODS, "nmf", tellshow.Method(lopsided))
    with quickly(), pytest.raises(tellshow.StudyError, match="`weights` should have"):
        tellshow.fit([STORIES[0].read_text("utf-8")], "nmf", 2, corpus={"passage_words": 100})
