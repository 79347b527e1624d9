"""The form for naming topics, and the files that it leaves beside study.toml."""

import pandas as pd
import pytest

from tellshow_assets.forms.labels import labels_form
from tellshow_assets.topics.label_rows import merged_rows
from tellshow_assets.topics.user_labels import label_files, read_labels
from tellshow_assets_tests.forms.filling import (
    left_by_first_release,
    load,
    save,
    to_last_page,
    wait_for_storage,
    written,
)

WORDS = ["ship, wave", "coin, debt"]


def names(study):
    return [(row.topic, row.label) for row in read_labels(label_files(study))]


def run(study, words=WORDS):
    """The form as a run would make it, in which no topic has changed its number."""
    labels = dict(reversed(names(study)))
    topics = pd.DataFrame({"model_id": "m", "topic": [1, 2], "words": words})
    topics["label"] = [labels.get(topic, "its words") for topic in topics["topic"]]
    return written(study, labels_form(topics, merged_rows(label_files(study)), {"m"}))


def fields(page):
    return [field.input_value() for field in page.locator(".task input").all()]


def name(page, topic, text):
    page.get_by_role("textbox", name=f"Topic {topic}", exact=True).fill(text)


@pytest.fixture
def reopen(page, holder, tmp_path):
    page.goto(run(tmp_path).as_uri())

    def reopen(words=WORDS):
        wait_for_storage(page, holder)
        page.goto(run(tmp_path, words).as_uri())

    return reopen


@pytest.mark.parametrize("words", [WORDS, ["ship, gull", "coin, rent"]])
def test_an_emptied_name_stays_empty_and_the_newest_file_wins(page, reopen, tmp_path, words):
    name(page, 1, "Sea")
    name(page, 2, "Money")
    save(page, tmp_path)
    reopen(words)
    assert fields(page) == ["Sea", "Money"]
    name(page, 1, "")
    name(page, 2, "=Debt")
    save(page, tmp_path)
    reopen(words)
    assert fields(page) == ["", "=Debt"]
    save(page, tmp_path)
    assert names(tmp_path) == [(2, "=Debt")]


def test_the_form_overrules_the_typed_name_that_it_showed_and_no_later_one(page, reopen, tmp_path):
    (typed := tmp_path / "topic_labels.csv").write_text("topic,label\n1,Junk\n2,Junk\n")
    reopen()
    name(page, 2, "")
    first = save(page, tmp_path)
    reopen()
    save(page, tmp_path)
    first.unlink()
    assert names(tmp_path) == [(1, "Junk")]
    typed.write_text("topic,label\n1,Junk\n2,Money\n")
    reopen()
    assert fields(page) == ["Junk", "Money"]


def test_a_saved_name_that_is_deleted_by_hand_does_not_come_back(page, reopen, tmp_path):
    name(page, 1, "Sea")
    name(page, 2, "Money")
    saved = save(page, tmp_path)
    saved.write_text("\n".join(saved.read_text("utf-8").splitlines()[:2]), "utf-8")
    reopen()
    assert fields(page) == ["Sea", ""]


def test_an_older_form_elsewhere_brings_no_old_name_back(page, elsewhere, reopen, tmp_path):
    name(page, 1, "Sea")
    save(page, tmp_path)
    reopen()
    elsewhere.goto(run(tmp_path).as_uri())
    name(page, 1, "Ocean")
    newer = save(page, tmp_path)
    name(elsewhere, 2, "Money")
    save(elsewhere, tmp_path)
    assert sorted(names(tmp_path)) == [(1, "Ocean"), (2, "Money")]
    to_last_page(elsewhere)
    load(elsewhere, newer)
    assert fields(elsewhere) == ["Ocean", "Money"]


def test_an_unsaved_name_outlasts_a_refit(page, reopen, tmp_path):
    name(page, 1, "Sea")
    reopen(["ship, gull", "coin, rent"])
    assert "“Sea” for topic 1" in page.locator("#carried").inner_text()
    assert [(row.label, row.words) for row in read_labels([save(page, tmp_path)])] == [("Sea", ("ship", "wave"))]


def test_the_saved_file_alone_has_every_earlier_name(page, reopen, tmp_path):
    typed = 'model_id,topic,words,label\nm,2,,Money\nlda_k5_s1,7,"x, y",Other\nm,9,z,Gone\n'
    (tmp_path / "topic_labels.csv").write_text(typed)
    reopen()
    name(page, 1, "Sea")
    assert {(row.model_id, row.topic, row.words, row.label) for row in read_labels([save(page, tmp_path)])} == {
        ("m", 1, ("ship", "wave"), "Sea"),
        ("m", 2, (), "Money"),
        ("lda_k5_s1", 7, ("x", "y"), "Other"),
        ("m", 9, ("z",), "Gone"),
    }


def test_of_downloads_without_times_the_later_leads_until_the_form_settles_it(page, reopen, tmp_path):
    for number, label in ((1, "Sea"), (2, "Ocean")):
        (tmp_path / f"topic_labels ({number}).csv").write_text(f'model_id,topic,words,label\nm,1,"ship, wave",{label}')
    assert names(tmp_path) == [(1, "Ocean"), (1, "Sea")]
    reopen()
    assert fields(page) == ["Ocean", ""]
    name(page, 1, "Water")
    save(page, tmp_path)
    assert names(tmp_path) == [(1, "Water")]


def test_names_that_the_first_release_left_in_the_browser_are_taken_over(page, holder, tmp_path):
    (tmp_path / "topic_labels.csv").write_text('model_id,topic,words,label\nm,1,"ship, wave",Sea')
    left = {"tellshow topic_labels 8b41ce6389b374fa": "Ocean", "tellshow topic_labels ceb181a96a6ab379": "Money"}
    left_by_first_release(page, holder, run(tmp_path), left)
    save(page, tmp_path)
    assert names(tmp_path) == [(1, "Ocean"), (2, "Money")]
