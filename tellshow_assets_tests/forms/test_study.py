"""From a study's forms to its tables, as annotators and its owner go."""

import re
import shutil

from tellshow_assets.core.folders import SAMPLE
from tellshow_assets.sheets import read_sheet
from tellshow_assets_tests.browser import chromium
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.forms.filling import begin, offline_page, press, save
from tellshow_assets_tests.report.reader import Reader
from tellshow_assets_tests.studies import ONE_LDA, make_study, query

SETTINGS = f"""
{ONE_LDA}
[validation]
resamples = 200
rated_passages = 1
[[concept]]
name = "love"
keywords = ["marry"]
annotate = 4
"""


def test_filled_forms_change_the_tables(tmp_path):
    study = make_study(tmp_path, settings=SETTINGS)
    shutil.copytree(SAMPLE / "labels", study / "labels")
    (study / "topic_labels.csv").write_text("topic,label\n2,The sea\n")
    refresh(study, report=False, checks=True)
    assert not query(study, "FROM agreement")
    _check_blinding(study, study / "results" / "forms")
    blank = (study / "results" / "forms" / "annotate_love.html").read_bytes()
    with chromium() as browser, offline_page(browser) as page:
        related = _fill_every_form(page, study)
    refresh(study, checks=True)

    agreement = dict(query(study, "SELECT statistic, value FROM agreement WHERE annotator_b = 'Zoé B.'"))
    assert (agreement["percent"], agreement["cohen_kappa"]) == (75, 0.5)
    counts = "SELECT rating_study, count(*) FROM ratings WHERE status IN ('ok', 'attention') GROUP BY ALL"
    assert dict(query(study, counts)) == {"questionnaire": 1, "relevance": 4, "relatedness": related}
    [(shown, struck, rating)] = query(study, "SELECT shown, struck, rating FROM ratings WHERE struck IS NOT NULL")
    assert (struck.split(", "), rating) == (shown.split(", ")[0:3:2], "yes")
    assert query(study, "SELECT label FROM themes LIMIT 2") == [("Love & <b>money</b>",), ("The sea",)]
    assert not query(study, "FROM data_checks WHERE line IS NOT NULL OR check_name = 'files_readable'")
    assert (study / "results" / "forms" / "annotate_love.html").read_bytes() == blank
    _check_notes(study)


def _check_notes(study):
    notes = [(name, f"<i>Unsure</i>, says {name}") for name in ("Ana", "Zoé B.")]
    signed = "\n".join(f"{name}: {note}" for name, note in notes)
    assert query(study, "SELECT annotator, note FROM annotation_notes ORDER BY ALL") == notes
    assert query(study, "SELECT notes FROM disagreements") == [(signed,)]
    [disputed] = read_sheet(study / "results" / "sheets" / "adjudication.csv").rows
    assert disputed.cells["annotators_notes"] == signed
    with chromium() as browser:
        reader = Reader(browser.new_page())
        reader.open(study)
        for view in (("validation",), ("concept", "love")):
            reader.go(*view)
            assert all(note in reader.text() for _, note in notes)
        reader.click("td a[href*='/passage/']")
        assert disputed.cells["item"] in reader.text()


def _check_blinding(study, forms):
    secrets = [each for (each,) in query(study, "SELECT model_id FROM topic_models UNION SELECT book_id FROM books")]
    for form in set(forms.iterdir()) - {forms / "topic_labels.html"}:
        outside_texts = re.sub(r'<div class="text".*?</div>', "", form.read_text(encoding="utf-8"), flags=re.S)
        assert not re.search("|".join([*secrets, "intruder", "attention \\d", "keyword", "The sea"]), outside_texts)


def _fill_every_form(page, study):
    forms, annotations = study / "results" / "forms", study / "annotations"
    for name, answers in {"Ana": "1122", "Zoé B.": "1222"}.items():
        begin(page, forms / "annotate_love.html", name)
        press(page, *(key for answer in answers for key in (answer, "Enter")))
        press(page, *["Shift+Enter"] * 3, "Tab", "Tab")
        page.keyboard.type(f"<i>Unsure</i>, says {name}")
        save(page, annotations)
    begin(page, forms / "questionnaire_love.html", "Ana")
    press(page, "Tab", "Space", "Tab", "Tab", "Space", "2")
    save(page, annotations)
    begin(page, forms / "relevance.html", "Ana")
    press(page, *"3321")
    save(page, annotations)
    begin(page, forms / "relatedness_01.html", "Ana")
    roles = "rating_tasks JOIN rating_key USING (task_id) WHERE sheet LIKE '%_01.csv' GROUP BY sheet_row"
    rated = query(study, f"SELECT if(min(role) = 'attention 1', '1', '3') FROM {roles} ORDER BY sheet_row")
    press(page, *(key for (key,) in rated))
    save(page, annotations)
    page.goto((forms / "topic_labels.html").as_uri())
    page.keyboard.type("Love & <b>money</b>")
    save(page, study)
    return len(rated)
