from itertools import permutations
from math import log, log2

import numpy as np
import pandas as pd
import pytest

from tellshow_assets.topics.result import Fit
from tellshow_assets.validation.scores import sweep, trust, words
from tellshow_assets.validation.scores.labelled import prominent_topics


def fit_of(passage_ids, weights):
    return Fit(np.array(["w"]), np.ones((weights.shape[1], 1)), np.array(passage_ids), weights)


def test_npmi_of_words_that_always_never_and_sometimes_meet():
    reference = words.Reference(["sea ship war", "sea ship", "war love", "war"])
    assert reference.coherence(["sea", "ship"]) == 1
    assert reference.coherence(["sea", "love"]) == -1
    assert reference.coherence(["war", "love"]) == pytest.approx(log(0.25 / (0.75 * 0.25)) / -log(0.25))
    assert reference.coherence(["sea", "unseen"]) is None


def test_diversity_is_the_share_of_distinct_words():
    assert words.diversity([["sea", "ship"], ["sea", "war"]]) == 0.75


def test_jensen_shannon_is_the_entropy_that_mixing_adds():
    assert words.jensen_shannon(["Sea, ship"], ["ship", "sea"]) == 0
    assert words.jensen_shannon(["sea"], ["war"]) == pytest.approx(1)
    assert words.jensen_shannon(["sea"], ["sea war"]) == pytest.approx(-0.75 * log2(0.75) - 0.25 * log2(0.25) - 0.5)


def test_the_prominent_topic_has_the_highest_mean_reciprocal_rank():
    ranks = np.array([[1, 1 / 2, 0], [0, 1 / 2, 1], [0, 1, 1 / 3]])
    fit = fit_of(["a", "b", "c"], ranks)
    labels = pd.DataFrame({"passage_id": [*"aabcz"], "source": ["all", "x", "x", "x", "x"], "theme": "love"})
    found = {row["source"]: (row["topic"], row["weight"], row["passages"]) for row in prominent_topics(fit, labels)}
    assert found == {"all": (2, 2 / 3, 3), "x": (2, 2 / 3, 3), "all (source)": (1, 1, 1)}


@pytest.mark.parametrize("seed", range(5))
def test_matching_finds_the_best_of_all_pairings(seed):
    a, b = np.random.default_rng(seed).dirichlet(np.ones(4), (2, 30))
    correlations, ids = np.corrcoef(a.T, b.T)[:4, 4:], np.arange(30).astype(str)
    best = max(permutations(range(4)), key=lambda order: correlations[range(4), order].sum())
    matches = trust.match_topics(trust.profile(fit_of(ids, a)), trust.profile(fit_of(ids[::-1], b[::-1])))
    assert tuple(matches["other_topic"] - 1) == best
    assert matches["correlation"].tolist() == pytest.approx(correlations[range(4), best], abs=1e-6)


def test_an_empty_topic_is_not_stable():
    profile = trust.profile(fit_of(["a", "b", "c"], np.array([[0.1, 0.9], [0.1, 0.2], [0.1, 0.3]])))
    assert trust.match_topics(profile, profile)["correlation"].tolist() == pytest.approx([0, 1], abs=1e-6)


def test_ownership_names_the_main_book_and_author():
    passages = pd.DataFrame({"book_id": [*"aabcd"], "author": ["Eliot", "Eliot", "Eliot", "Hardy", None]})
    owned = trust.ownership(pd.Series([1, 1, 1, 1, 3]), passages, 3)
    assert owned.loc[1].tolist() == [4, 3, "a", 0.5, "Eliot", 0.75]
    assert owned["passages"].tolist() == [4, 0, 1]
    assert owned["author_share"].isna().tolist() == [False, True, True]


def test_the_smallest_k_with_the_most_sound_topics_is_recommended():
    by_k = {2: [(0.9, 0.1), (0.2, 0.1)], 3: [(0.6, 0.1)] * 2 + [(0.1, 0.1)], 4: [(0.6, 0.1), (0.9, 0.8)] * 2}
    rows = [(k, f"{k} {seed}", *topic) for k, topics in by_k.items() for topic in topics for seed in (1, 2)]
    topics = pd.DataFrame(rows, columns=["k", "model_id", "stability", "book_share"])
    topics = topics.assign(method="lda", lm=None, prompt=None, repeat=None, npmi=0.0)
    for books, expected in ((20, [3]), (2, [4])):
        swept = sweep.sweep(topics.assign(sound=sweep.is_sound(topics, books)))
        assert swept.query("recommended")["k"].tolist() == expected
