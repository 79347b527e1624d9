from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.validation.scores import pairs, pairwise
from tellshow_assets.validation.scores.pairwise import pair_scores, paired_difference

LABEL = st.tuples(st.sampled_from("xy"), st.sampled_from("abcd"), st.sampled_from(["love", "war", "time", None]))
PASSAGE = st.tuples(
    st.sampled_from("AAABC"), st.lists(LABEL, max_size=3), st.lists(st.integers(1, 7), max_size=5, unique=True)
)


def frames(passages):
    """Each passage is its book, its labels and its ranked topics."""
    labels = [(f"p{n}", book, *label) for n, (book, own, _) in enumerate(passages) for label in own]
    topics = [(f"p{n}", topic, rank) for n, (*_, own) in enumerate(passages) for rank, topic in enumerate(own, 1)]
    return (
        pd.DataFrame(labels, columns=["passage_id", "book_id", "source", "tag", "theme"]),
        pd.DataFrame(topics, columns=["passage_id", "topic", "rank"]),
    )


def brute_force(passages):
    kept = [(book, [label for label in labels if label[2]], topics) for book, labels, topics in passages]
    seen = [
        {
            "across": a[0] != b[0],
            "theme": bool({label[2] for label in a[1]} & {label[2] for label in b[1]}),
            "tag": bool({label[:2] for label in a[1]} & {label[:2] for label in b[1]}),
            "first": a[2][0] == b[2][0],
            "three": bool(set(a[2][:3]) & set(b[2][:3])),
        }
        for a, b in combinations([each for each in kept if each[1] and each[2]], 2)
    ]
    scores = {}
    for ending, some in (("", seen), ("_across_books", [pair for pair in seen if pair["across"]])):
        for name, among, hit in (("precision", "first", "theme"), ("recall", "tag", "three")):
            if some:
                chance = scores[f"{name}_chance{ending}"] = np.mean([pair[hit] for pair in some])
            if hits := [pair[hit] for pair in some if pair[among]]:
                scores |= {f"{name}{ending}": np.mean(hits), f"{name}_lift{ending}": np.mean(hits) - chance}
    return scores


def library(books, each, skill, seed):
    """Passages whose topic is their theme with a probability that differs from book to book."""
    random = np.random.default_rng(seed)
    themes, guesses = random.integers(4, size=(2, books, each))
    topics = np.where(random.random((books, each)) < skill * random.random((books, 1)), themes, guesses)
    return [(f"b{b}", [("x", str(theme), str(theme))], [topics[b, n]]) for (b, n), theme in np.ndenumerate(themes)]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(PASSAGE, max_size=40))
def test_scores_equal_a_brute_force_count(passages):
    assert pair_scores(*frames(passages))["value"].to_dict() == pytest.approx(brute_force(passages))


def test_a_book_of_several_blocks_is_counted_whole(monkeypatch):
    monkeypatch.setattr(pairs, "BLOCK", 16)
    passages = library(books=2, each=75, skill=1, seed=1)
    assert pair_scores(*frames(passages))["value"].to_dict() == pytest.approx(brute_force(passages))


def test_of_very_many_passages_only_the_first_by_id_are_paired(monkeypatch):
    labels, topics = frames(library(books=6, each=10, skill=1, seed=1))
    expected = pair_scores(labels.sort_values("passage_id").head(40), topics)
    monkeypatch.setattr(pairwise, "MOST_PASSAGES", 40)
    pd.testing.assert_frame_equal(pair_scores(labels, topics), expected)


def test_the_interval_is_as_wide_as_scores_vary_between_libraries():
    scores = pd.DataFrame([pair_scores(*frames(library(30, 10, 1, n)), rounds=200).loc["precision"] for n in range(40)])
    assert (scores["high"] - scores["low"]).mean() == pytest.approx(2 * 1.96 * scores["value"].std(), rel=0.3)


def test_few_books_give_no_interval():
    assert pair_scores(*frames(library(4, 10, 1, 1)))[["low", "high"]].isna().all(axis=None)


def test_a_paired_difference_tells_a_better_model_from_the_same_one():
    (labels, good), (_, poor) = (frames(library(20, 20, skill, 1)) for skill in (1, 0.7))
    difference = paired_difference(labels, [good], [poor]).loc["precision"]
    apart = [pair_scores(labels, topics).loc["precision"] for topics in (good, poor)]
    assert difference["value"] == pytest.approx(apart[0]["value"] - apart[1]["value"])
    assert 0 < difference["low"] < difference["high"]
    assert paired_difference(labels, [good, poor], [poor, good]).loc["precision"].tolist() == [0, 0, 0, 400]


def test_a_paired_difference_uses_the_passages_that_both_models_have():
    labels, topics = frames(library(6, 10, 1, 1))
    assert paired_difference(labels, [topics], [topics[5:]]).loc["precision"].tolist() == [0, 0, 0, 55]
