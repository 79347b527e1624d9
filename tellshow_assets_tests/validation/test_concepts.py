from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.weightstats import ttest_ind

from tellshow_assets.topics.result import Fit
from tellshow_assets.validation.concepts.accuracy import balanced_splits, baseline_accuracy, split_accuracy
from tellshow_assets.validation.concepts.compare import compare, topic_scores
from tellshow_assets.validation.concepts.grid import halves, search
from tellshow_assets.validation.concepts.permutation import permutation_test


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def annotated(present, books=None):
    return pd.DataFrame({"present": present, "book": np.arange(len(present)) if books is None else books})


@pytest.mark.parametrize("shift", [0, 0.5, 30])
@pytest.mark.parametrize("passages", [1, 4])
def test_accuracy_is_scikit_learns_on_the_same_splits(rng, shift, passages):
    books = rng.integers(0, 40, 40 * passages) if passages > 1 else np.arange(40)
    present = rng.random(len(books)) < 0.4
    feature = (rng.lognormal(size=len(books)) + shift * present).astype(np.float32)
    train, test = next(balanced_splits(present, books, 25))
    expected = []
    for row in range(len(train.items)):
        learn, check = (part.items[row][part.signs[row] != 0] for part in (train, test))
        assert not set(books[learn]) & set(books[check])
        assert present[learn].mean() == present[check].mean() == 0.5
        model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-9)).fit(feature[learn, None], present[learn])
        expected.append(model.score(feature[check, None], present[check]))
    assert split_accuracy(feature, train, test) == pytest.approx(expected)


def test_t_and_effect_size(rng):
    present = np.arange(30) < 12
    scores = rng.normal(size=30) * (1 + present) + present
    row = compare(pd.DataFrame(scores), annotated(present), 100).iloc[0]
    yes, no = scores[present], scores[~present]
    assert (row.welch_t, row.welch_p) == pytest.approx(ttest_ind(yes, no, usevar="unequal")[:2])
    assert (row.student_t, row.student_p) == pytest.approx(ttest_ind(yes, no)[:2])
    pooled = np.sqrt((yes.var() * 12 + no.var() * 18) / 28)
    assert (row.cohen_d, row.auc) == pytest.approx(((yes.mean() - no.mean()) / pooled, (yes[:, None] > no).mean()))


def test_copies_of_a_books_passage_add_no_evidence(rng):
    scores, items = pd.DataFrame(rng.random((20, 2))), annotated(np.arange(20) < 9)
    copies = [table.loc[table.index.repeat(10)].reset_index(drop=True) for table in (scores, items)]
    columns = ["welch_p", "student_p", "u_p", "permutation_p", "corrected_p"]
    pd.testing.assert_frame_equal(compare(*copies, 200)[columns], compare(scores, items, 200)[columns])


def test_for_books_the_permutation_test_is_the_exact_one(rng):
    scores, present = rng.random(10) + 0.3 * (np.arange(10) < 5), np.arange(10) < 5
    ranks = stats.rankdata(scores)
    exact = np.mean([sum(chosen) >= ranks[present].sum() for chosen in combinations(ranks, 5)])
    found = permutation_test(pd.DataFrame(scores), present, np.arange(10), 20_000)
    assert found["permutation_p"][0] == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("most_passages", [1, 20])
def test_unrelated_annotations_are_rarely_supported(rng, most_passages):
    books = np.repeat(np.arange(30), rng.integers(1, most_passages + 1, 30))
    scores = pd.DataFrame(rng.dirichlet(np.full(50, 0.1), 30)[books] + rng.random((len(books), 50)) / 100)
    supported = 0
    for _ in range(200):
        present = rng.random(len(books)) < rng.beta(0.5, 0.8, 30)[books]
        supported += permutation_test(scores, present, books, 199)["corrected_p"].min() <= 0.05
    assert stats.binomtest(supported, 200, 0.05, alternative="greater").pvalue > 0.05


def test_shuffled_labels_are_at_chance(rng):
    scores = pd.DataFrame(rng.dirichlet(np.full(3, 0.3), 60))
    found = [compare(scores, annotated(rng.permutation(60) < 20), 100)["accuracy"].mean() for _ in range(60)]
    assert np.mean(found) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("books", [None, np.arange(120) // 6])
def test_a_planted_concept_is_found_and_its_opposite_is_not(rng, books):
    present = np.arange(120) % 3 == 0
    scores = pd.DataFrame(rng.random((120, 30)))
    scores[7] += present / 2
    scores[8] -= present / 2
    found = compare(scores, annotated(present, books), 1000)
    assert found.index[found["corrected_p"] <= 0.05].tolist() == [7]
    assert found["accuracy"][7] > 0.7


def test_constant_and_missing_scores_get_no_support():
    present = np.arange(20) < 10
    scores = pd.DataFrame({"same": 0.1, "none": np.nan, "few": np.where(np.arange(20) % 4, np.nan, present)})
    found = compare(scores, annotated(present), 100, min_class=5)
    assert (found["accuracy"][0], found["corrected_p"][0]) == (0.5, 1)
    assert found["corrected_p"][1:].isna().all()
    assert found["n_yes"].tolist() == [10, 0, 3]


def test_the_baseline_reads_words():
    present = np.arange(20) < 10
    assert baseline_accuracy(["the sea" if each else "the town" for each in present], present, np.arange(20)) == 1


def test_books_are_scored_as_their_shares_are_or_by_their_strongest_passages():
    ids = np.array(["a", "b", "q"])
    placed = np.array([[1, 0], [0.2, 0.8], [0, 1]])
    fit = Fit(np.array(["w"]), np.ones((2, 1)), ids, weights=np.full((3, 2), 0.5), placed=placed)
    passages = pd.DataFrame({"book_id": "x", "kind": ["chunk", "chunk", "quote"], "words": [100, 300, 50]}, ids)
    assert topic_scores(fit, passages, "book").loc["x"].tolist() == pytest.approx([0.4, 0.6])
    assert topic_scores(fit, passages, "book", strongest=1).loc["x"].tolist() == [1, 0.8]


def test_the_grid_search_reports_on_books_that_had_no_say(rng):
    items = annotated(np.arange(60) < 30)
    first, second = halves(items)
    assert first["present"].sum() == second["present"].sum() == 15
    noise, lucky = (pd.DataFrame(rng.random((60, 4)), columns=[1, 2, 3, 4]) for _ in range(2))
    lucky.loc[first.index, 3] += 2 * first["present"]
    rows = search([({"model_id": "noise"}, noise), ({"model_id": "lucky"}, lucky)], items, 500)
    assert [row["chosen"] for row in rows] == [False, True]
    assert (rows[1]["topic"], rows[1]["search_accuracy"]) == (3, 1)
    assert rows[1]["test_accuracy"] < 0.7
