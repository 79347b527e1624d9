from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from tellshow_assets.topics import result
from tellshow_assets.topics.chunks import chunks_around
from tellshow_assets.topics.embedding import unit
from tellshow_assets.topics.method import default_k
from tellshow_assets.topics.methods.lda import fit_lda, place
from tellshow_assets.topics.methods.showtell import Embedded, fit_showtell
from tellshow_assets.topics.result import Fit

THEMES = [["sea", "ship", "storm"], ["love", "kiss", "bride"], ["debt", "coin", "rent"]]
BAGS = {f"p{n}": " ".join(np.random.default_rng(n).choice(THEMES[n % 3], 30)) for n in range(60)}


def test_lda_finds_planted_topics_and_repeats_for_a_seed():
    fit = fit_lda(BAGS, 3, 1, 100, False)
    assert sorted(sorted(fit.top_words(topic, 3)) for topic in range(3)) == sorted(map(sorted, THEMES))
    assert adjusted_rand_score(np.arange(60) % 3, fit.weights.argmax(axis=1)) == 1
    assert fit_lda(BAGS, 3, 1, 100, False).to_bytes() == fit.to_bytes()


def test_lda_has_mallets_priors():
    # With every word in its own topic: (30 + 5/3) / (30 + 5).
    assert np.median(fit_lda(BAGS, 3, 1, 100, False).weights.max(axis=1)) == pytest.approx(0.9048, abs=1e-4)


def test_seed_words_start_an_lda_topic():
    fit = fit_lda(BAGS, 3, 1, 100, False, {"Money": ["Debt", "unheard"]})
    assert (fit.labels[0], set(fit.top_words(0, 3))) == ("Money", {"debt", "coin", "rent"})


def test_a_placed_passage_gets_the_weights_of_its_like_and_changes_nothing():
    fit = fit_lda(BAGS, 3, 1, 100, False)
    placed = fit.with_passages(place({"new other": BAGS["p4"]}, fit))
    assert placed.passage_ids[-2:].tolist() == ["new", "other"]
    assert placed.weights[-1] == pytest.approx(fit.weights[4], abs=0.03)
    assert np.array_equal(placed.weights[:60], fit.weights)


def test_default_k_grows_to_the_papers():
    assert [default_k(passages) for passages in (10, 200, 2000, 23_332)] == [3, 10, 32, 50]


def test_chunks_are_equal_runs_around_the_sample():
    passages = pd.DataFrame({"passage_id": [*"abcdefgh"], "book_id": "x", "words": 250})
    chunks = chunks_around(passages.assign(place=(np.arange(8) + 0.5) / 8), pd.Series(["f"]), 1000)
    assert (chunks["passage_id"].tolist(), chunks["chunk"].nunique()) == ([*"efgh"], 1)


def test_book_shares_are_weighted_by_length_and_count_no_quote():
    fit = Fit(np.array(["w"]), np.ones((2, 1)), np.array([*"abq"]), np.array([[1, 0], [0, 1], [0, 1.0]]))
    passages = pd.DataFrame({"book_id": "x", "kind": ["chunk", "chunk", "quote"], "words": [300, 100, 99]}, [*"abq"])
    assert result.book_topics(fit, passages)["weight"].tolist() == [0.75, 0.25]


@pytest.fixture
def planted():
    """300 passages on three themes, of which the first 90 are retold."""
    random, theme = np.random.default_rng(0), np.arange(300) % 3
    directions = unit(random.normal(size=(3, 48)))
    shown, told = (unit(directions[theme] + random.normal(0, 0.15, (300, 48))).astype("f4") for _ in range(2))
    bags = [[*THEMES[each], "life"] for each in theme[:90]]
    return Embedded(np.arange(300).astype(str), shown, np.arange(90), told[:90], bags), theme, directions


def test_showtell_places_passages_that_were_not_retold(planted):
    texts, theme, _ = planted
    fit = fit_showtell(texts, 3, 1, {})
    assert adjusted_rand_score(theme, fit.weights.argmax(axis=1)) == 1
    assert fit.inferred.tolist() == [False] * 90 + [True] * 210
    assert fit.weights.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert sorted(sorted(fit.top_words(topic, 3)) for topic in range(3)) == sorted(map(sorted, THEMES))
    assert Fit.from_bytes(fit.to_bytes()).to_bytes() == fit_showtell(texts, 3, 1, {}).to_bytes()


def test_a_passage_counts_the_same_for_its_book_whether_or_not_it_was_retold(planted):
    texts = planted[0]
    fit = fit_showtell(replace(texts, shown=np.vstack([texts.shown[:-1], texts.shown[:1]])), 3, 1, {})
    assert fit.scores[-1] == pytest.approx(fit.scores[0], abs=1e-6)


def test_seed_words_start_a_showtell_topic(planted):
    texts, _, directions = planted
    fit = fit_showtell(texts, 3, 1, {"Money": directions[2]})
    assert (fit.labels.tolist(), set(fit.top_words(0, 3))) == (["Money", "", ""], set(THEMES[2]))
