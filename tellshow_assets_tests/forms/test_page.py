"""Single forms in the browser."""

import pandas as pd
import pytest

from tellshow_assets.forms.coding import coding_form
from tellshow_assets.forms.page import Task
from tellshow_assets.sheets import read_sheet
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.notes import standing_notes
from tellshow_assets.validation.settings import Concept
from tellshow_assets_tests.forms.filling import begin, counted, load, press, save, screened, to_last_page, written

MARKUP = """=1+1 </script><img src=x onerror="console.log(1)"> {{ 7 * 7 }} 'é', "q" &amp;"""
PASSAGES = pd.DataFrame({"passage_id": ["p1", "p2"], "text": [MARKUP, "Second."]})


TWO_CODES = [Code("a", values=("no", "yes")), Code("b", values=("no", "yes"))]
CODEBOOK = {code.name: code for code in [*TWO_CODES, Code("love", groups=(("x", (("a", ()), ("b", ()))),))]}


def ticked(page):
    return page.locator(".task:visible").evaluate_all("(all) => all.map((t) => t.querySelector(':checked')?.value)")


def test_markup_and_formulas_stay_text_through_a_file(page, elsewhere, tmp_path):
    codebook, name = {MARKUP: Code(MARKUP, MARKUP, ("no", MARKUP))}, f"../{MARKUP}"
    form = written(tmp_path, coding_form(Concept(name=MARKUP), PASSAGES, codebook, []))
    begin(page, form, name)
    assert page.locator(".text:visible").inner_text() == MARKUP
    assert page.title() == f"Code passages: {MARKUP}"
    press(page, "2", "Tab")
    page.keyboard.type("@note")
    first = save(page, tmp_path)
    elsewhere.goto(form.as_uri())
    load(elsewhere, first)
    second = save(elsewhere, tmp_path)
    assert first.read_bytes() == second.read_bytes()
    assert first.parent == tmp_path and not page.locator("img").count() and not elsewhere.locator("img").count()
    assert counted(first) == {(name, "p1"): MARKUP}
    assert standing_notes(screened(first).rows)["note"].tolist() == ["@note"]
    assert not any(cell and cell[0] in "=+-@" for row in read_sheet(first).rows for cell in row.cells.values())


def test_a_browser_that_keeps_nothing_says_so_and_still_saves(page, tmp_path):
    page = page.context.new_page()
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error('denied') }})")
    begin(page, written(tmp_path, coding_form(Concept(name="love"), PASSAGES, {}, [])), "Ana")
    press(page, "1")
    assert page.get_by_role("alert").is_visible()
    assert counted(save(page, tmp_path)) == {("Ana", "p1"): "no"}


def test_arrows_scroll_and_change_no_answer(page, tmp_path):
    begin(
        page, written(tmp_path, coding_form(Concept(name="love"), PASSAGES.assign(text="Long. " * 2000), {}, [])), "A"
    )
    page.get_by_role("radio", name="no").click()
    press(page, "ArrowDown", "ArrowDown", "ArrowDown")
    assert ticked(page) == ["no"]
    assert page.locator(".text:visible").evaluate("(text) => text.scrollTop") > 0
    press(page, "ArrowRight")
    assert ticked(page) == ["yes"]


def test_a_digit_too_many_does_nothing_and_delete_takes_back_the_last(page, tmp_path):
    begin(page, written(tmp_path, coding_form(Concept(name="love"), PASSAGES, CODEBOOK, [])), "Ana")
    press(page, "2", "Delete")
    assert ticked(page) == [None, None]
    press(page, "1", "2", "1")
    assert ticked(page) == ["no", "yes"]
    press(page, "Backspace")
    assert ticked(page) == ["no", None]
    press(page, "1")
    assert ticked(page) == ["no", "no"]


def test_enter_that_is_held_turns_one_page_and_saves_one_file(page, tmp_path):
    begin(page, written(tmp_path, coding_form(Concept(name="love"), PASSAGES, {}, [])), "Ana")
    page.evaluate("() => { window.saves = 0; HTMLAnchorElement.prototype.click = () => window.saves++ }")

    def hold_enter():
        for _ in range(9):
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")

    press(page, "1")
    hold_enter()
    assert page.get_by_role("status").inner_text() == "Page 2 of 2\n1 of 2 answered"
    to_last_page(page)
    hold_enter()
    press(page, "Enter")
    assert page.evaluate("saves") == 1


@pytest.mark.parametrize("used", [[], ["yes"], ["no"], ["yes", "no"], ["1", "0"], ["maybe", "yes"], ["a", "maybe"]])
def test_no_answer_so_far_moves_a_key(used):
    [task] = coding_form(Concept(name="love"), PASSAGES, {}, used).pages[0].tasks
    assert list(task.digits.items()) == [("no", "1"), ("yes", "2")]
    assert set(task.other_choices) == set(used) & {"a", "maybe"}


@pytest.mark.parametrize(
    ("sides", "keys"),
    [
        ({"yes": [1]}, {"0": "0", "1": "1"}),
        ({"yes": ["ja"]}, {"nein": "1", "ja": "2"}),
        ({"yes": ["village"], "no": ["town"]}, {"town": "1", "village": "2"}),
    ],
)
def test_a_code_without_a_codebook_offers_the_concepts_sides(sides, keys):
    assert coding_form(Concept(name="x", **sides), PASSAGES, {}, []).tasks[0].digits == keys


def test_people_code_the_parts_of_a_derived_code():
    codes = [Code("a", values=("no", "yes")), Code("b"), Code("ab", groups=(("x", (("a", ()), ("b", ()))),))]
    codes.append(Code("top", groups=(("y", (("ab", ()), ("a", ()))),)))
    form = coding_form(Concept(name="Top"), PASSAGES, {code.name: code for code in codes}, [])
    assert [(task.prompt, list(task.choices)) for task in form.pages[0].tasks] == [("a", ["no", "yes"]), ("b", [])]


def test_a_digit_means_itself_where_the_values_are_numbers():
    assert Task({}, "", choices=dict.fromkeys(["0", "1"], "")).digits == {"0": "0", "1": "1"}
    assert Task({}, "", choices=dict.fromkeys(["no", "yes"], "")).digits == {"no": "1", "yes": "2"}
