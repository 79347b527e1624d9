"""The report as a reader uses it. What it shows is checked against the published tables."""

import re

import pytest

from tellshow_assets.report import texts
from tellshow_assets.report.write import write_report
from tellshow_assets.results import connect
from tellshow_assets.trends.answer import ask
from tellshow_assets_tests.report.reader import MARKUP, ODD_BOOK
from tellshow_assets_tests.studies import query

ALWAYS = {"overview", "left-out", "topic", "books", "book", "passages", "passage", "compare", "paper", "search"}
EMPTY = "section > h2:last-child, .chart:not(:has(.role-mark path))"
BROKEN = re.compile(r"undefined|NaN|\bnull\b|\[object|\bfalse\b(?! [a-z])")


def percent(share):
    return f"{100 * share:.1f}%"


def test_from_the_overview_to_a_topic_a_passage_and_its_book(study, reader):
    reader.open(study)
    themes = query(study, "SELECT topic, label, share FROM themes ORDER BY share DESC")
    assert reader.texts(".entry") == [f"{topic} {label}" for topic, label, _ in themes]
    assert reader.texts(".bar .figure") == [percent(share) for *_, share in themes]

    reader.click(".entry a")
    assert reader.text("h1").lower() == themes[0][1]
    reader.click("text=best first")
    best = query(
        study,
        f"""SELECT passage_id, book_id, title, passage, retelling FROM topic_passages
        WHERE topic = {themes[0][0]} ORDER BY rank LIMIT 10""",
    )
    assert reader.passage_ids() == [row[0] for row in best]

    _, book_id, title, passage, retelling = best[0]
    reader.click(".source a[href*='/passage/']")
    assert reader.text("blockquote p") == " ".join(passage.split())
    assert retelling in reader.text(".retelling")
    reader.click("h1 a")
    assert reader.text("h1") == title
    shares = query(study, f"SELECT weight FROM book_themes WHERE book_id = '{book_id}' ORDER BY rank")
    assert reader.texts(".bar .figure") == [percent(share) for (share,) in shares]

    reader.click(".chart .mark-rect path")
    first = query(study, f"SELECT passage_id FROM passages WHERE book_id = '{book_id}' AND place < 0.25")
    assert set() < set(reader.passage_ids()) <= {passage_id for (passage_id,) in first}
    with reader.turning():
        reader.page.go_back()
    assert reader.text("h1") == title


def test_every_view_fits_a_phone_and_shows_markup_as_text(study, reader):
    reader.page.set_viewport_size({"width": 380, "height": 700})
    reader.open(study)
    views, with_markup = set(), set()
    for view in reader.tour():
        views.add(view)
        with_markup |= {view} if MARKUP in reader.text() else set()
        assert not reader.page.locator("main img, main script").count()
        assert not BROKEN.search(reader.text()), view
        assert not reader.page.locator(EMPTY).count(), view
        assert reader.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
    assert views == ALWAYS | {"validation", "concept", "questions"}
    assert with_markup >= views - {"book", "compare", "left-out"}
    reader.go("book", ODD_BOOK)
    assert reader.text("h1") == MARKUP
    reader.click("text=Start at the first")
    assert MARKUP in reader.text("blockquote")


def test_a_bare_study_has_no_empty_chart_or_section(finished_study, reader):
    reader.open(finished_study)
    views = set()
    for view in reader.tour():
        views.add(view)
        assert not BROKEN.search(reader.text()), view
        assert not reader.page.locator(EMPTY).count(), view
        assert not {"Over the decades", "Against labelled passages"} & set(reader.texts("h2"))
    assert views == ALWAYS


@pytest.mark.parametrize("where", ["", "gender=female"])
def test_decades_are_those_of_the_trend_command(study, reader, where):
    with connect(study) as db:
        rows = ask(db, 2, where=[where] if where else []).rows
    reader.open(study)
    reader.go("topic", 2)
    if where:
        with reader.turning():
            reader.page.select_option("#choose-decades", where)
    section = "section:has(h2:text('Over the decades'))"
    reader.page.click(f"{section} summary")
    reader.page.wait_for_selector(f"{section} td")
    shares, [trend] = (list(rows[rows["measure"] == measure].itertuples()) for measure in ("share", "trend"))
    assert reader.texts(f"{section} td:nth-child(2)") == [percent(row.value) for row in shares]
    assert reader.texts(f"{section} td:nth-child(3)") == [
        f"{percent(row.low)} to {percent(row.high)}" for row in shares
    ]
    said = "{:.2f} points a decade (95% interval {:.2f} to {:.2f})".format(*(100 * each for each in trend[4:7]))
    assert said.replace("-", "−") in reader.text(section)

    reader.click(f"{section} td a")
    books = "SELECT title FROM books JOIN book_metadata USING (book_id) WHERE year < 1860"
    meant = query(study, f"{books} AND value = 'female'" if where else books)
    assert set() < set(reader.texts(".source cite")) <= {title for (title,) in meant}


def test_a_count_leads_to_as_many_passages(study, reader):
    reader.open(study)
    for view, subject, selector in [
        ("topic", 1, ".facts a:text('passages')"),
        ("compare", "", "td.number a"),
        ("concept", f"death {MARKUP}", "td a:text('passages')"),
        ("validation", "", "td.number a"),
    ]:
        reader.go(view, subject)
        count = reader.texts(selector)[0].split()[0]
        reader.click(selector)
        assert reader.text(".lead").split()[0] == count, view


def test_search_finds_what_the_tables_hold(study, reader, tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "TEXTS_A_FILE", 7)  # so that the index has several parts
    monkeypatch.setattr(texts, "TEXT_FILES_AN_INDEX", 5)
    with connect(study) as db:
        write_report(db, tmp_path, book_text=True)
    sources = {"passages": "passages WHERE kind = 'chunk'", "retellings": "retellings WHERE status = 'ok'"}
    reader.open(tmp_path)
    for kind, asked, patterns in [
        ("passages", "MOTHER", [r"\bmother\b"]),
        ("passages", "wash* water", [r"\bwash", r"\bwater\b"]),
        ("passages", "“my mother”", [r"\bmy\W+mother\b"]),
        ("passages", '"in the mo*" "it was"', [r"\bin\W+the\W+mo", r"\bit\W+was\b"]),
        ("passages", "the", [r"\bthe\b"]),
        ("retellings", "mother", [r"\bmother\b"]),
    ]:
        rows = query(study, f"SELECT passage_id, text FROM {sources[kind]}")
        meant = {key for key, text in rows if all(re.search(each, text, re.IGNORECASE) for each in patterns)}
        reader.go("search", q=asked, **{"in": kind})
        assert reader.text(".lead").startswith(f"{len(meant)} passage"), asked
        assert set() < set(reader.passage_ids()) <= meant
    for asked, word in {"zurichsee": "Zürichsee", "οδος": "ΟΔΟΣ", "東京": "東京"}.items():
        reader.go("search", q=f"{asked} constructor", **{"in": "passages"})
        assert reader.texts("blockquote mark") == [word, "constructor"]
    reader.go("search", q="zzzz (* \\")
    assert reader.text(".lead") == "No passage has that."


def test_the_keyboard_switches_model_and_searches(study, reader):
    reader.open(study)
    while reader.page.evaluate("document.activeElement.id") != "choose-model":
        reader.page.keyboard.press("Tab")
    reader.press("ArrowDown")
    assert len(reader.texts(".entry")) == 3
    reader.page.keyboard.press("Tab")
    reader.press("Enter")
    assert "3 topics" in reader.text(".kicker")
    reader.press("/")
    reader.page.keyboard.type("harbour wall")
    reader.press("Enter")
    assert MARKUP in reader.texts(".source cite")
    reader.page.reload()
    reader.page.wait_for_selector("mark")
    assert "k3" in reader.links(".topics a")[0]


def test_a_wrong_address_says_so(study, reader):
    reader.open(study)
    for address in ("#/topic/99", "#/book/none", "#/passage/p0", "#/constructor", "#/?model=none", "#/passages?set=x"):
        reader.follow(address)
        assert "This report has no" in reader.text(), address


def test_the_evidence_and_the_methods_are_the_studys(study, reader):
    reader.open(study)
    reader.go("left-out")
    assert "empty.txt" in reader.text()
    reader.go("validation")
    assert "ann.csv" in reader.text("section:has(h2:text('Data checks'))")
    reader.click(".entry a")
    assert reader.texts(".relation .prose") == [text for (text,) in query(study, "SELECT evidence FROM verdicts")]
    reader.go("paper")
    for fact in ("13 books", "at most 150 words", "k = 3 and 4 and seeds 1 and 2", "40 rounds", "100 shuffles"):
        assert fact in reader.text("#methods")
    assert "127.0.0.1" not in reader.text()


def test_without_book_text_none_is_left(study, reader, tmp_path):
    def traces():
        written = " ".join(path.read_text("utf-8") for path in tmp_path.rglob("*") if path.is_file())
        return [text for text in runs if text in written]

    rows = query(study, "SELECT text FROM passages UNION SELECT text FROM retellings UNION SELECT text FROM quotes")
    runs = [*{run[0] for (text,) in rows if (run := re.search(r"[a-z ]{40}", text))}, "zurichsee"]
    with connect(study) as db:
        write_report(db, tmp_path, book_text=True)
        assert len(traces()) > len(runs) / 2
        write_report(db, tmp_path, book_text=False)
        [(concept,)] = db.sql("SELECT concept FROM concepts").fetchall()  # its name quotes a book
    assert traces() == []
    reader.open(tmp_path)
    for view, subject in (("topic", 1), ("book", ODD_BOOK), ("passages", ""), ("concept", concept)):
        reader.go(view, subject)
        assert reader.text("h1") != "Not found"
        assert not reader.texts("blockquote")
    reader.go("search", q="ledger")
    assert reader.texts("dd cite") == ["The Salt Ledger"]


def test_the_report_to_pass_on_has_excerpts_and_every_view(study, reader):
    reader.open(study)
    assert "don’t pass it on" in reader.text(".edition")
    reader.open(study / "results" / "report")
    assert "only short excerpts" in reader.text() and not reader.texts(".edition")
    assert set(reader.tour()) >= ALWAYS
    passages = dict(query(study, "SELECT passage_id, text FROM passages"))
    for (topic,) in query(study, "SELECT topic FROM themes"):
        reader.go("topic", topic)
        excerpts = reader.page.locator("blockquote").all_inner_texts()
        assert len(excerpts) == len(reader.texts(".retelling")) == 3
        for passage_id, excerpt in zip(reader.passage_ids(), excerpts, strict=True):
            assert 20 < len(excerpt) < 250
            assert " ".join(excerpt.strip("… ").split()) in " ".join(passages[passage_id].split())
    reader.go("passages")
    assert "no excerpt of this passage" in reader.text()
