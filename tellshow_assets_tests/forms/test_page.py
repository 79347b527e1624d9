"""Single forms in the browser."""

import pandas as pd
import pytest

from tellshow_assets.forms.coding import coding_form
from tellshow_assets.forms.labels import labels_form
from tellshow_assets.forms.page import Task, render
from tellshow_assets.sheets import read_sheet
from tellshow_assets.sheets.write import as_typed
from tellshow_assets.topics.user_labels import UserLabel, read_labels
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.codings import HEADER, read_codings
from tellshow_assets.validation.settings import Concept
from tellshow_assets_tests.browser import chromium
from tellshow_assets_tests.forms.filling import begin, clear, offline_page, press, save
from tellshow_assets_tests.studies import wait_until

MARKUP = """=1+1 </script><img src=x onerror="console.log(1)"> {{ 7 * 7 }} 'é', "q" &amp;"""
PASSAGES = pd.DataFrame({"passage_id": ["p1", "p2"], "text": [MARKUP, "Second."]})


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with offline_page(browser) as page:
        yield page


def written(tmp_path, form):
    (path := tmp_path / "form.html").write_bytes(render(form))
    return path


def codings(path):
    rows = read_codings(path.name, read_sheet(path, expect=HEADER), [], None)
    return [(item, code, by, value and as_typed(value)) for item, code, by, value, *_ in rows]


def test_markup_and_formulas_stay_text(page, tmp_path):
    codebook = {MARKUP: Code(MARKUP, MARKUP, ("no", MARKUP))}
    begin(page, written(tmp_path, coding_form(Concept(name=MARKUP), PASSAGES, codebook, [])), f"../{MARKUP}")
    assert page.locator(".text:visible").inner_text() == MARKUP
    assert page.title() == f"Code passages: {MARKUP}"
    press(page, "2", "Tab", "Tab")
    page.keyboard.type("@note")
    saved = save(page, tmp_path)
    assert saved.parent == tmp_path and not page.locator("img").count()
    assert codings(saved) == [("p1", MARKUP, f"../{MARKUP}", MARKUP)]
    assert not any(cell and cell[0] in "=+-@" for row in read_sheet(saved).rows for cell in row.cells.values())


def test_answers_outlast_the_page_and_a_newer_form_until_they_are_cleared(page, tmp_path):
    concept = Concept(name="love")
    form = written(tmp_path, coding_form(concept, PASSAGES, {}, []))
    # A test's browser is private, and may drop what a file stored once no page has it open.
    holder = page.context.new_page()
    holder.goto(form.as_uri())
    page.bring_to_front()
    begin(page, form, "Ana")
    press(page, "2", "Enter", "1", "Delete", "ArrowDown", "Space")
    wait_until(lambda: holder.evaluate("({...localStorage})") == page.evaluate("({...localStorage})"))
    page.reload()
    assert page.get_by_role("status").inner_text() == "Page 2 of 2\n1 of 2 answered"
    page.goto(written(tmp_path, coding_form(concept, PASSAGES[::-1], {}, [])).as_uri())
    assert codings(save(page, tmp_path)) == [("p1", "love", "Ana", "yes")]
    page.get_by_role("button", name="first without an answer").press("Enter")
    assert page.locator(".text:visible").inner_text() == "Second."
    press(page, "Enter", "Enter")
    clear(page)
    page.reload()
    press(page, "Space", "Enter")  # a blank is no name
    assert page.get_by_role("status").inner_text() == "0 of 2 answered" and page.locator("#annotator").is_visible()


def test_a_browser_that_keeps_nothing_says_so_and_still_saves(page, tmp_path):
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error('denied') }})")
    begin(page, written(tmp_path, coding_form(Concept(name="love"), PASSAGES, {}, [])), "Ana")
    press(page, "1")
    assert page.get_by_role("alert").is_visible()
    assert codings(save(page, tmp_path)) == [("p1", "love", "Ana", "no")]


def test_naming_topics_carries_every_earlier_name(page, tmp_path):
    topics = pd.DataFrame({"model_id": "m", "topic": [1, 2, 3], "words": ["a, b", "c, d", "e, f"]})
    given = [
        UserLabel("f", 2, "Sea", 9, None, ()),
        UserLabel("f", 3, "Sea", 1, "lda_k5_s1", ("x", "y")),
        UserLabel("f", 4, "Gone", 7, "m", ("z",)),
    ]
    page.goto(written(tmp_path, labels_form(topics.assign(label=["a", "Sea", "e"]), given, {"m"})).as_uri())
    page.keyboard.type(MARKUP)
    assert [(row.model_id, row.topic, row.words, row.label) for row in read_labels([save(page, tmp_path)])] == [
        ("m", 1, ("a", "b"), MARKUP),
        ("m", 2, ("c", "d"), "Sea"),
        ("lda_k5_s1", 1, ("x", "y"), "Sea"),
        ("m", 7, ("z",), "Gone"),
    ]


def test_people_code_the_parts_of_a_derived_code():
    codes = [Code("a", values=("no", "yes")), Code("b"), Code("ab", groups=(("x", (("a", ()), ("b", ()))),))]
    codes.append(Code("top", groups=(("y", (("ab", ()), ("a", ()))),)))
    form = coding_form(Concept(name="Top"), PASSAGES, {code.name: code for code in codes}, [])
    assert [(task.prompt, list(task.choices)) for task in form.pages[0].tasks] == [("a", ["no", "yes"]), ("b", [])]


def test_a_digit_means_itself_where_the_values_are_numbers():
    assert Task({}, "", choices=dict.fromkeys(["0", "1"], "")).digits == {"0": "0", "1": "1"}
    assert Task({}, "", choices=dict.fromkeys(["no", "yes"], "")).digits == {"no": "1", "yes": "2"}
