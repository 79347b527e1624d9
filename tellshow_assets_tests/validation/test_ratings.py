import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from tellshow_assets.lm.engine import Answer
from tellshow_assets.topics.result import Fit
from tellshow_assets.validation.ratings import judge, results
from tellshow_assets.validation.ratings.sheets import Rating, blank_sheet, lay_out
from tellshow_assets.validation.ratings.tasks import ATTENTION_ENTRIES, RatedModel

IDS = [f"p{n}" for n in range(60)]


@pytest.fixture
def model():
    rng = np.random.default_rng(0)
    weights = rng.dirichlet([*[1] * 11, 0.01], len(IDS))  # the last topic is junk
    fit = Fit(np.array([f"w{n}" for n in range(200)]), rng.dirichlet(np.ones(200), 12), np.array(IDS), weights)
    return RatedModel("secret_model", "fit", fit, ranks=False)


def scored(entries, answers):
    """`answers` has task_id, annotator, rating and struck words."""
    key = pd.DataFrame(entries + ATTENTION_ENTRIES).assign(is_current=True)
    filled = [Rating(*answer, f"{answer[1]}.csv", line) for line, answer in enumerate(answers, start=2)]
    ratings, faults = results.screen_ratings(filled, key)
    valid = ratings[ratings["status"] == "ok"]
    return {(row["rated_by"], row["measure"]): row["value"] for row in results.rating_scores(valid, key)}, valid, faults


def test_an_intruder_is_unlikely_here_and_leads_elsewhere(model):
    entries = list(model.relevance(IDS))
    assert len(entries) == 4 * len(IDS)
    for entry in entries:
        rank = list(np.argsort(-model.fit.weights[IDS.index(entry.subject)]) + 1).index(entry.topic) + 1
        assert (rank > 6 and entry.topic != 12) if entry.role == "intruder" else entry.role == f"topic {rank}"


def test_a_method_that_ranks_shows_labels_and_an_unassigned_intruder():
    weights = np.array([[1, 0.5, 0, 0], [0, 0, 1, 0]])
    fit = Fit(np.array(["w"]), np.ones((4, 1)), np.array(["a", "b"]), weights, np.array(["Love", "War", "Sea", "Junk"]))
    entries = RatedModel("m", "f", fit, ranks=True).relevance(["a"])
    assert {entry.role: entry.shown for entry in entries} == {"topic 1": "Love", "topic 2": "War", "intruder": "Sea"}


def test_a_sheet_gives_nothing_away(model):
    entries = list(model.relevance(IDS))
    sheet = blank_sheet(pd.DataFrame(lay_out(entries, {})))
    assert not any(secret in sheet.to_csv() for secret in ("secret_model", "intruder"))
    places = np.flatnonzero(sheet["task_id"].isin([entry.task_id for entry in entries if entry.role == "intruder"]))
    assert np.bincount(places % 4, minlength=4).min() > 5


def test_relevance_and_its_u_test_keep_a_model_apart(model):
    entries = list(model.relevance(IDS[:5]))
    marks = {"topic 1": "3", "topic 2": "3", "topic 3": "2", "intruder": "1"}
    answers = [(each.task_id, "anna", marks[each.role], None) for each in entries]
    scores, valid, _ = scored(entries, answers + [(each.task_id, "model-rated x", "2", None) for each in entries])
    assert [scores["people", name] for name in ("topic_1", "topic_3", "intruder")] == [3, 2, 1]
    assert scores["people", "u_p"] == pytest.approx(mannwhitneyu([3] * 10 + [2] * 5, [1] * 5).pvalue)
    assert scores["model-rated", "topic_1"] == 2
    assert not list(results.rating_agreement(valid))


def test_relatedness_batches_and_a_careless_rater(model):
    labels = pd.DataFrame({"passage_id": IDS, "source": "readers", "theme": [f"theme {n // 2}" for n in range(60)]})
    entries, right = model.relatedness(labels), {entry.task_id: entry.role[-1] for entry in ATTENTION_ENTRIES}
    tasks = pd.DataFrame(lay_out(entries, {}))
    assert (
        tasks.groupby("sheet")["task_id"].agg(lambda ids: (len(ids), ids.isin(right).sum())).tolist() == [(12, 1)] * 3
    )
    assert tasks["task_id"].duplicated().sum() == 3
    answers = [(row.task_id, row.sheet, right.get(row.task_id, "3"), None) for row in tasks.itertuples()]
    careless = [(row.task_id, "hasty", "2", None) for row in tasks.head(12).itertuples()]
    scores, valid, faults = scored(entries, [*answers, *careless, ("t0", "anna", "3", None)])
    assert (scores["people", "very_related"], scores["people", "somewhat_related"]) == (1, 0)
    assert sorted(fault.check_name for fault in faults) == ["attention_items_passed", "ids_known"]
    assert {row["items"] for row in results.rating_agreement(valid)} == {3}


def batches(model):
    """Two batches, on themes that two sources have, and the right answers to their attention items."""
    themes = pd.DataFrame({"passage_id": IDS, "theme": [f"theme {n // 4}" for n in range(60)]})
    entries = model.relatedness(pd.concat([themes.assign(source="readers"), themes.assign(source="guides")]))
    first, second = (rows["task_id"].tolist() for _, rows in pd.DataFrame(lay_out(entries, {})).groupby("sheet"))
    right = {entry.task_id: entry.role[-1] for entry in ATTENTION_ENTRIES}
    return pd.DataFrame(entries + ATTENTION_ENTRIES).assign(is_current=True), first, second, right


def filled(file, task_ids, value, right, time=None):
    return [Rating(task, "Ana", right.get(task, value), None, file, 2, time) for task in task_ids]


@pytest.mark.parametrize("times", [(None, None), ("2020-01-01T10:00:00.000Z", "2020-01-01T11:00:00.000Z")])
def test_one_rater_does_two_batches_and_each_task_counts_once(model, times):
    key, first, second, right = batches(model)
    answers = filled("a", first, "3", right, times[0]) + filled("b", second, "1", right, times[1])
    ratings, faults = results.screen_ratings(answers, key)
    valid = ratings[ratings["status"] == "ok"]
    assert not faults and not list(results.rating_agreement(valid))
    assert [row["n"] for row in results.rating_scores(valid, key)] == [15] * 3


def test_two_versions_of_one_batch_conflict_unless_they_have_times(model):
    key, first, _, right = batches(model)
    task = next(task for task in first if task not in right)
    answers = filled("a", [task], "1", right) + filled("b", first, "3", right)
    assert [fault.file for fault in results.screen_ratings(answers, key)[1]] == ["a", "b"]
    timed = [answer._replace(answered_at=f"2020-01-01T1{int(answer.file == 'b')}:00:00.000Z") for answer in answers]
    ratings, faults = results.screen_ratings(timed, key)
    assert (ratings["status"][0], faults) == ("replaced", [])


def test_both_coefficients_of_the_questionnaire(model):
    entries = model.questionnaire("village", [1, 2])
    (first, words), (second, others) = ((entry.task_id, entry.shown.split(", ")) for entry in entries)
    answers = [
        (first, "anna", "yes", " ".join(words[12:]).upper()),
        (second, "anna", "yes", "; ".join(others[15:])),
        (first, "ben", "yes", ", ".join(words[8:])),
        (second, "ben", "no", None),
    ]
    scores, valid, _ = scored(entries, answers)
    assert scores["people", "least_words"] == (12 + 8) / 2
    kept = results.expected_words(valid).set_index("word")["kept"]
    assert kept.to_dict() == {word: (words[:12] + others[:15] + words[:8]).count(word) for word in words + others}
    assert kept.is_monotonic_decreasing


@pytest.mark.parametrize(
    ("study", "cells", "read"),
    [
        ("relevance", ["3.0", "Very related", "2 - Somewhat Relevant", "not sure", "yes"], ["3", "3", "2"]),
        ("questionnaire", ["Y", "No ", "0", "TRUE", "nein", "not"], ["yes", "no", "no", "yes", "no"]),
    ],
)
def test_ratings_as_people_type_them(model, study, cells, read):
    entries = list(model.relevance(IDS[:2])) if study == "relevance" else model.questionnaire("sea", range(1, 7))
    answers = [(entry.task_id, "anna", cell, None) for entry, cell in zip(entries, cells, strict=False)]
    _, valid, faults = scored(entries, answers)
    assert (valid["rating"].tolist(), len(faults)) == (read, len(cells) - len(read))


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("<think>Rating: 1</think>It has 2 themes.\n**Rating:** 3", ("3", None)),
        ("2.", ("2", None)),
        ("Do not belong: tea, cup\nRating: Yes", ("yes", "tea, cup")),
        ("Not something I can say", ("Not something I can say", None)),
    ],
)
def test_a_judges_answer(text, read):
    assert judge._read(Answer("key", "stop", text)) == read
