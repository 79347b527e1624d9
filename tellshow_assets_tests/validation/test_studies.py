"""Whole studies, as a user runs them."""

import csv
import shutil

import pytest

from tellshow_assets.core.folders import SAMPLE
from tellshow_assets_tests.fake_server import FakeServer, completion
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import ONE_LDA, edit, make_study, query, run

SETTINGS = f"""
{ONE_LDA}
[validation]
resamples = 500
rated_passages = 3
[[concept]]
name = "planted"
keywords = ["the sea", "mother"]
word_lists = "list.txt"
annotate = 70
grid = {{ k = 4, chunk_words = 500, priors = "fixed" }}
"""


def fill(folder, sheet, annotator, answer):
    """Save a handed-out sheet in annotations/, with the cells that `answer` gives for each row."""
    with (folder / "results" / "sheets" / sheet).open(encoding="utf-8-sig", newline="") as file:
        rows = [row | answer(row) for row in csv.DictReader(file)]
    (path := folder / "annotations" / annotator / sheet).parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def verdicts(folder):
    return dict(query(folder, "SELECT relation, verdict FROM verdicts"))


def test_from_blank_sheets_to_a_validated_topic_and_through_a_refit(tmp_path):
    folder = make_study(tmp_path, books=10, settings=SETTINGS)
    (folder / "list.txt").write_text("boat\nwave\n")
    refresh(folder, checks=True)
    assert set(verdicts(folder).values()) == {"not yet tested"}
    topics = query(folder, "FROM topics")

    high = {row[0] for row in query(folder, "SELECT passage_id FROM passage_topics WHERE topic = 2 AND rank <= 2")}
    for annotator in ("anna", "ben"):
        fill(
            folder,
            "annotate_planted.csv",
            annotator,
            lambda row: {"planted": "yes" if row["passage_id"] in high else "no"},
        )
    fill(folder, "questionnaire_planted.csv", "anna", lambda row: {"rating": "yes"})
    fill(folder, "relevance.csv", "anna", lambda row: {"rating": "Very relevant"})
    with FakeServer(lambda request: completion("Rating: 1")) as server:
        judge = f'judge = {{ backend = "openai", model = "big", base_url = "{server.base_url}" }}'
        edit(folder / "study.toml", "[validation]", f"[validation]\n{judge}")
        assert run(folder) == 0
    assert query(folder, "FROM topics") == topics
    assert set(verdicts(folder).values()) == {"supported"}
    assert (2,) in query(folder, "SELECT topic FROM concept_topics")
    assert query(folder, "SELECT count(*) FROM concept_tests WHERE origin = 'word list' AND accuracy > 0") == [(1,)]
    assert query(folder, "SELECT DISTINCT weighted FROM threshold_curves") == [(True,)]
    assert len(query(folder, "SELECT DISTINCT listed_as FROM close_reading")) == 3
    assert query(folder, "SELECT count(*), count(test_p) FROM grid_search") == [(3, 1)]
    ratings = "SELECT rated_by, topic_1, is_current FROM relevance_ratings"
    assert query(folder, ratings) == [("model-rated", 1, True), ("people", 3, True)]

    rated = "SELECT task_id, shown FROM ratings WHERE rated_by = 'people' AND status = 'ok' ORDER BY 1"
    before = query(folder, rated)
    shutil.rmtree(folder / ".tellshow")
    settings = SETTINGS.replace("iterations = 30", "iterations = 10").split("word_lists")[0]
    (folder / "study.toml").write_text(settings)
    refresh(folder, checks=True)
    assert query(folder, rated) == before
    assert ("people", 3, False) in query(folder, ratings)
    assert verdicts(folder)["topic to concept"] == "not yet tested"
    assert not query(folder, "FROM concept_topics")


def test_annotations_and_features_without_books(tmp_path):
    (tmp_path / "annotations").mkdir()
    rows = [
        f"{n:03},{who},{'village' if n < 10 else 'None'},{(n + (who == 'ben') * n // 2) % 2}"
        for n in range(20)
        for who in ("anna", "ben")
    ]
    (tmp_path / "annotations" / "codes.csv").write_text(
        "\n".join(["id,annotator,setting,irony", *rows, "999,anna,x,1"])
    )
    (tmp_path / "annotations" / "notes.docx").write_text("no table")
    (tmp_path / "shares.csv").write_text(",fields,irony\n" + "".join(f"{n:03},{20 - n},{n % 2}\n" for n in range(20)))
    concepts = [
        ("rural", "setting", '"village"'),
        ("irony", "irony", "1"),
        ("rare", "setting", '"x"'),
        ("typo", "seting", "1"),
    ]
    toml = '[[concept]]\nname = "{}"\ncolumn = "{}"\nyes = {}\nfeatures = "shares.csv"\n'
    (tmp_path / "study.toml").write_text("".join(toml.format(*concept) for concept in concepts))
    assert run(tmp_path) == 0
    assert query(tmp_path, "SELECT concept, feature, n_yes, n_no FROM concept_tests WHERE supported") == [
        ("rural", "fields", 10, 10)
    ]
    obstacles = dict(query(tmp_path, "SELECT concept, obstacle FROM concepts"))
    assert "agree too little" in obstacles["irony"]
    assert "each side needs 5" in obstacles["rare"]
    assert "did you mean 'setting'" in obstacles["typo"]
    untested = "SELECT count(*) FROM verdicts WHERE relation = 'annotations to topic' AND verdict = 'not yet tested'"
    assert query(tmp_path, untested) == [(3,)]
    assert query(tmp_path, "SELECT file, line FROM rejected ORDER BY 1") == [
        ("annotations/codes.csv", 42),
        ("annotations/notes.docx", None),
    ]

    fill(tmp_path, "adjudication.csv", "chair", lambda row: {"adjudicated": "1"})
    (tmp_path / "study.toml").unlink()
    (tmp_path / "shares.csv").unlink()
    refresh(tmp_path, checks=True)
    assert query(tmp_path, "SELECT count(*) FROM item_values WHERE decided = 'adjudicated'") == [(10,)]
    percent = "SELECT value FROM agreement WHERE code = 'irony' AND statistic = 'percent' AND annotator_a IS NULL"
    assert query(tmp_path, percent) == [(pytest.approx(50),)]


def test_the_samples_annotations_fit_its_passages(tmp_path):
    folder = make_study(tmp_path, books=16, settings='[corpus]\npassage_words = 150\n[topics]\nmethods = ["lda"]')
    assert run(folder, "--until", "passages") == 0
    ids = {row[0] for row in query(folder, "SELECT passage_id FROM passages")}
    with (SAMPLE / "annotations" / "passages_model-labelled_strict.csv").open() as file:
        assert {row["passage_id"] for row in csv.DictReader(file)} <= ids
