"""Names, questions, ratings and codes stay on their content, however it is spelt."""

import shutil

import pytest

from tellshow_assets_tests.people.work import new_edition, reasons, rows_of, update, write_rows
from tellshow_assets_tests.studies import STORIES, edit, query, snapshot

CODED = "SELECT i.value, p.text FROM item_values i JOIN passages p USING (passage_id)"


def spelt_alike(tables, *pairs):
    """With a new name for each old one, and without what tells of names as such."""

    def respelt(row):
        text = repr([round(cell, 9) if isinstance(cell, float) else cell for cell in row])
        for old, new in pairs:
            text = text.replace(old, new)
        return text

    return {name: sorted(map(respelt, rows)) for name, rows in tables.items() if name not in ("freshness", "forms")}


def test_renaming_the_model_a_book_and_the_study_and_changing_capitals_changes_no_result(study, server):
    shutil.copy(STORIES[4], study / "books")  # so that the topics are no longer numbered by size
    edit(study / "study.toml", 'by = ["kind"]', 'by = ["kind"], model = "retell_fake_summarize_k4_s1"')
    edit(study / "study.toml", "topics = [1, 2]", 'models = ["retell_fake_summarize_k4_s1"]')
    write_rows(study / "topic_labels.csv", [{"model_id": "retell_fake_summarize_k4_s1", "topic": 2, "label": "Mine"}])
    update(study)
    before = snapshot(study)
    assert before["question_answers"] and before["concept_tests"] and before["rating_scores"]
    server.requests.clear()
    study = study.rename(study.with_name("renamed"))
    edit(study / "study.toml", "[lm.fake]", "[lm.paid]")
    edit(study / "study.toml", '"danger"', '"Danger"')
    (study / "books" / STORIES[0].name).rename(study / "books" / "zz.txt")
    update(study)
    pairs = [
        ("fake_summ", "paid_summ"),
        ("'fake'", "'paid'"),
        (STORIES[0].stem, "zz"),
        ("Danger", "danger"),
    ]
    after, before = spelt_alike(snapshot(study), *pairs), spelt_alike(before, *pairs)
    assert {
        name: sorted(set(rows) ^ set(before[name]))[:4] for name, rows in after.items() if rows != before[name]
    } == {}
    assert server.requests == []


def test_a_question_and_a_concept_whose_topic_is_gone_are_detached_and_not_moved(study):
    [(words,)] = query(study, "SELECT words FROM themes WHERE topic = 2")
    settings = (study / "study.toml").read_text("utf-8")
    stop_words = [word for (word,) in query(study, "SELECT word FROM topic_words WHERE topic = 2")]
    (study / "study.toml").write_text(f"vocabulary.stop_words = {stop_words}\n{settings}", "utf-8")
    update(study)
    said = reasons(study)
    for what in ("'Name 2'", "question 'by kind'", "concept 'danger'"):
        assert f"{what} is detached" in said
    assert f"({words}) is no longer" in said
    assert query(study, "FROM question_answers") == query(study, "FROM concept_tests") == []
    assert query(study, "SELECT label = 'Name 2' FROM themes WHERE topic = 2") == [(False,)]

    [(topic_id,)] = query(study, "SELECT topic_id FROM topics WHERE topic = 2")
    edit(study / "study.toml", "topics = [2]", f'topics = ["{topic_id}"]')
    edit(study / "study.toml", "topics = [1, 2]", f'topics = ["{topic_id}"]')
    update(study)
    assert query(study, "SELECT topic FROM question_topics UNION ALL SELECT topic FROM concept_tests") == [(2,), (2,)]


@pytest.mark.parametrize("change", ["edition", 50, 260])
def test_codes_follow_their_passages(study, change):
    before = query(study, "SELECT item, i.value, p.text FROM item_values i JOIN passages p USING (passage_id)")
    shutil.rmtree(study / ".tellshow")
    if change == "edition":
        for book in (study / "books").iterdir():
            new_edition(book)
    else:
        edit(study / "study.toml", "passage_words = 150", f"passage_words = {change}")
    update(study)
    assert not list(study.rglob("*edited*"))
    moved = dict(query(study, "SELECT old_id, passage_id FROM moved_passages WHERE status = 'moved'"))
    now = {row[0]: row[1:] for row in query(study, CODED.replace("SELECT", "SELECT item,"))}
    for old_id, value, text in before:
        if old_id not in moved and old_id not in now:
            assert change == 260 and " ".join(text.split()[:8]) in " ".join(reasons(study).split())
            continue
        new_value, new_text = now[moved.get(old_id, old_id)]
        old, new = set(text.lower().split()), set(new_text.lower().split())
        assert new_value == value and len(old & new) > 0.5 * min(len(old), len(new))
    assert len(moved) >= 6
    assert query(study, "SELECT count(*) FROM item_values JOIN drawn_passages USING (passage_id)") == [(len(now),)]


@pytest.mark.parametrize("book_text", [True, False])
def test_a_coded_passage_that_is_gone_is_listed_with_its_text(study, book_text):
    if not book_text:
        edit(study / "study.toml", "corpus.passage_words", "report.book_text = false\ncorpus.passage_words")
    file, text = query(study, f"{CODED.replace('i.value', 'file')} JOIN books b ON b.book_id = p.book_id")[0]
    (study / "books" / file).unlink()
    update(study)
    assert (text,) in query(study, "SELECT text FROM moved_passages WHERE status = 'not found'")
    assert " ".join(text.split()[:8]) in " ".join(reasons(study).split())
    recorded = "".join(path.read_text("utf-8") for path in (study / "record").rglob("*.jsonl"))
    assert (max(text.replace('"', "\n").splitlines(), key=len) in recorded) == book_text


def test_asking_for_more_passages_keeps_what_is_coded(study):
    (study / "annotations" / "model-labelled one.csv").rename(study / "annotations" / "annotate_danger.csv")
    coded = {row["passage_id"] for row in rows_of(study / "annotations" / "annotate_danger.csv")}
    edit(study / "study.toml", "annotate = 12", "annotate = 18")
    update(study)
    sheets = {
        path.name: {row["passage_id"] for row in rows_of(path)}
        for path in study.glob("results/sheets/*a*danger*")
        if "quest" not in path.name
    }
    assert sheets.keys() == {"annotate_danger_part_2.csv", "second_reading_danger.csv"}
    assert (len(sheets["annotate_danger_part_2.csv"] - coded), sheets["second_reading_danger.csv"]) == (6, coded)
    assert len(query(study, CODED)) == 12
