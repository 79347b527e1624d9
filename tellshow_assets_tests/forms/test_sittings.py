"""Answers across browsers, tabs, people, studies, runs and releases."""

import csv

import pandas as pd
import pytest
from playwright.sync_api import expect

from tellshow_assets.forms.coding import coding_form
from tellshow_assets.forms.ratings import rating_form
from tellshow_assets.sheets import read_sheet
from tellshow_assets.validation.annotations.notes import standing_notes
from tellshow_assets.validation.ratings.sheets import read_ratings
from tellshow_assets.validation.settings import Concept
from tellshow_assets_tests.forms.filling import (
    begin,
    click,
    counted,
    left_by_first_release,
    load,
    press,
    save,
    screened,
    to_last_page,
    type_into,
    wait_for_storage,
    written,
)

NOTE = ".notes input:visible"
WORD_LIST = {"rating_study": "questionnaire", "sheet": "sheets/questionnaire_love.csv", "question": "?"}
WORD_LIST |= {"task_id": "t1", "subject": "love", "context": "", "shown": "kiss, coin, heart"}


def love(*ids, **sides):
    passages = pd.DataFrame({"passage_id": ids, "text": [f"Passage {each}." for each in ids]})
    return coding_form(Concept(name="love", **sides), passages, {}, [])


@pytest.fixture
def form(tmp_path):
    return written(tmp_path, love("p1", "p2", "p3"))


def anas(**values):
    return {("Ana", item): value for item, value in values.items()}


def test_a_saved_file_is_loaded_to_go_on_in_another_browser(page, elsewhere, form, tmp_path):
    begin(page, form, "Ana")
    press(page, "2", "Enter", "1")
    first = save(page, tmp_path)
    elsewhere.goto(form.as_uri())
    assert "loaded 2 answers" in load(elsewhere, first)
    assert elsewhere.locator(".text:visible").inner_text() == "Passage p3."
    press(elsewhere, "2", "Shift+Enter", "2")
    second = save(elsewhere, tmp_path)
    assert counted(second) == counted(first, second) == counted(second, first) == anas(p1="yes", p2="yes", p3="yes")
    to_last_page(elsewhere)
    assert "For 1, this browser's answer" in load(elsewhere, first)
    assert counted(save(elsewhere, tmp_path)) == counted(second)


def test_files_of_two_browsers_are_merged_answer_by_answer(page, elsewhere, form, tmp_path):
    begin(page, form, "Ana")
    press(page, "2")
    type_into(page, NOTE, "First thought")
    press(page, "Enter", "1", "Enter", "1")
    first = save(page, tmp_path)
    begin(elsewhere, form, "ana ")
    type_into(elsewhere, NOTE, "Second thought")
    press(elsewhere, "Enter", "2")
    second = save(elsewhere, tmp_path)
    press(page, "Shift+Enter", "Enter", "Delete")
    files = (first, second, save(page, tmp_path))
    assert counted(*files) == anas(p1="yes", p2="yes")
    assert standing_notes(screened(*files).rows)["note"].tolist() == ["Second thought"]


def test_a_clock_that_is_behind_still_gives_the_newer_answer(page, elsewhere, form, tmp_path):
    begin(page, form, "Ana")
    press(page, "1")
    first = save(page, tmp_path)
    elsewhere.goto(form.as_uri())
    elsewhere.evaluate("() => { Date.now = () => 1e12 }")
    load(elsewhere, first)
    press(elsewhere, "Shift+Enter", "2")
    assert counted(first, save(elsewhere, tmp_path)) == anas(p1="yes")


def test_a_file_is_loaded_as_a_spreadsheet_saved_it_and_no_other_file_is(page, form, tmp_path):
    files = {
        "again.csv": 'item;code;value;notes;annotator\np1;love;yes;"a; ""b""\nc";Zoé\n',
        "war.csv": "item,code,value,annotator\np2,war,yes,Zoé\n",
        "two.csv": "item,code,value,annotator\np2,love,yes,Zoé\np3,love,no,Ben\n",
        "cut.csv": 'item,code,value,annotator\np2,love,yes,"Zo',
        "empty.csv": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    (tmp_path / "binary.csv").write_bytes(b"PK\xff\xfe")
    page.goto(form.as_uri())
    said = load(page, *(tmp_path / name for name in [*files, "binary.csv"])).splitlines()
    assert ["was not loaded" in line for line in said] == [False] + [True] * 5
    with save(page, tmp_path).open(encoding="utf-8-sig", newline="") as file:
        assert [(row["annotator"], row["notes"]) for row in csv.DictReader(file)] == [("Zoé", 'a; "b"\nc')]


def test_an_older_tab_shows_and_saves_a_newer_tabs_answers(page, holder, form, tmp_path):
    begin(page, form, "Ana")
    press(page, "1")
    wait_for_storage(page, holder)
    begin(holder, form, "Ana")
    press(holder, "2")
    expect(page.get_by_role("status")).to_contain_text("2 of 3 answered")
    assert counted(save(page, tmp_path)) == anas(p1="no", p2="yes")


def test_a_rerun_drops_no_answer_from_the_next_file(page, holder, form, tmp_path):
    begin(page, form, "Ana")
    press(page, "2", "Enter", "1")
    wait_for_storage(page, holder)
    page.goto(written(tmp_path, love("p4", "p2", no=["never"]), marks=["m0", "m1"]).as_uri())
    click(page, "Go on as Ana (2 answers)")
    assert "1 answer to tasks that this form no longer has" in page.locator("#carried").inner_text()
    click(page, "first without an answer")
    press(page, "2", "Enter")
    assert "You answered “no”" in page.locator(".task:visible").inner_text()
    assert counted(save(page, tmp_path)) == anas(p1="yes", p2="no", p4="yes")


def test_two_people_at_one_browser_stay_apart_with_their_names_in_view(page, holder, form, tmp_path):
    begin(page, form, "Ana")
    press(page, "2")
    wait_for_storage(page, holder)
    page.reload()
    press(page, "Space", "Enter", "1")  # a blank is no name
    assert page.locator("#annotator").is_visible() and not page.locator(":checked").count()
    page.locator("#annotator").fill("Ben")
    press(page, "Enter")
    for width, height in ((360, 300), (1280, 720)):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.get_by_text("Answering as Ben")).to_be_in_viewport(ratio=1)
    assert not page.locator(":checked").count()
    press(page, "1")
    assert counted(save(page, tmp_path)) == {("Ben", "p1"): "no"}
    to_last_page(page)
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Remove my answers")
    assert page.locator("#here button").all_inner_texts() == ["Go on as Ana (1 answer)"]
    click(page, "Go on as Ana")
    assert counted(save(page, tmp_path)) == anas(p1="yes")
    click(page, "Not you?")
    assert page.locator("#annotator").input_value() == "" and page.locator("#who").is_hidden()


def test_a_name_is_corrected_with_its_answers(page, form, tmp_path):
    begin(page, form, "Aan")
    press(page, "2")
    to_last_page(page)
    page.once("dialog", lambda dialog: dialog.accept("Ana"))
    click(page, "Correct my name")
    assert counted(save(page, tmp_path)) == anas(p1="yes")


def test_two_studies_stay_apart_and_a_moved_one_is_offered_its_answers(page, holder, form, tmp_path):
    begin(page, form, "Ana")
    press(page, "2")
    wait_for_storage(page, holder)
    begin(page, written(tmp_path, love("p1", "p2"), "other"), "Ana")
    assert not page.locator(":checked").count()
    press(page, "Enter", "1")
    assert counted(save(page, tmp_path)) == anas(p2="no")
    to_last_page(page)
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Remove my answers")
    wait_for_storage(page, holder)
    page.goto(written(tmp_path, love("p1", "p2"), "moved").as_uri())
    assert form.name in page.locator("#elsewhere").inner_text()
    click(page, "Go on with them here")
    assert counted(save(page, tmp_path)) == anas(p1="yes")
    click(page, "Not you?")
    assert page.locator("#elsewhere").inner_text() == ""


def test_another_studys_form_in_the_same_place_takes_no_answer_and_strands_none(page, holder, form, tmp_path):
    begin(page, form, "Ana")
    press(page, "2")
    wait_for_storage(page, holder)
    begin(page, written(tmp_path, love("p9"), marks=["other"]), "Ana")
    press(page, "1")
    assert counted(save(page, tmp_path)) == anas(p9="no")
    click(page, "Not you?")
    with page.expect_download() as started:
        click(page, "Save them as a file")
    started.value.save_as(tmp_path / "rescued.csv")
    assert counted(tmp_path / "rescued.csv") == anas(p1="yes")


def test_the_first_releases_codes_and_notes_are_taken_over(page, holder, form, tmp_path):
    values = {"annotator": "Ana", "86571949909a391d": "yes", "b06bd55d635eb3bc": "Unsure", "page": "2"}
    left_by_first_release(page, holder, form, {f"tellshow annotate_love {key}": values[key] for key in values})
    saved = save(page, tmp_path)
    assert counted(saved) == anas(p1="yes")
    assert standing_notes(screened(saved).rows)[["item", "note"]].to_numpy().tolist() == [["p2", "Unsure"]]


def test_the_first_releases_struck_words_are_taken_over(page, holder, tmp_path):
    values = {"annotator": "Ana", "6e5aafb72eee01de": "yes", "6e5aafb72eee01de 2": "coin", "6e5aafb72eee01de 3": ""}
    form = written(tmp_path, rating_form(pd.DataFrame([WORD_LIST])))
    left_by_first_release(page, holder, form, {f"tellshow questionnaire_love {key}": values[key] for key in values})
    press(page, "Shift+Enter")
    page.get_by_role("checkbox", name="heart").check()
    ratings = read_ratings("saved.csv", read_sheet(save(page, tmp_path)))
    assert [rating[:4] for rating in ratings] == [("t1", "Ana", "yes", "coin, heart")]
