import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

from tellshow_assets.core.digests import digest
from tellshow_assets.topics.texts import Text
from tellshow_assets.validation.concepts.case_study import passages_to_read, threshold_curve
from tellshow_assets.validation.concepts.keywords import Concordance, draw_passages, sampling_weights
from tellshow_assets.validation.concepts.wordlists import grow, list_counts, read_words


def test_keywords_are_whole_words_or_phrases():
    concordance = Concordance(["The South\nAsian sea.", "Asian, and south", "Seaside café"])
    found = [concordance.passages_with(each).tolist() for each in ("south asian", "sea", "Café", "(", "moon")]
    assert found == [[0], [0], [2], [], []]


def test_npmi_widens_the_keywords():
    concordance = Concordance(["the sea mast"] * 6 + ["the sea"] * 4 + ["the town"] * 10)
    npmi = np.log(0.3 / (0.5 * 0.3)) / -np.log(0.3)
    assert concordance.companions(["sea"], {"sea"}) == [("mast", "sea", pytest.approx(npmi))]


def corpus(salt):
    books = np.repeat(list("abcd"), [700, 200, 90, 10])
    passages = pd.DataFrame({"passage_id": [digest(salt, n) for n in range(1000)], "book_id": books})
    passages["lot"] = [digest(salt, book) for book in books]
    return passages, np.arange(1000) % 5 == 0


def test_the_draw_is_spread_over_books_and_has_a_random_stratum():
    drawn = draw_passages(*corpus(0), 40, 0.25)
    assert (drawn["stratum"] == "random").sum() == 10
    assert sorted(drawn.query("stratum == 'keyword'")["book_id"].value_counts()) == [2, 9, 9, 10]


@pytest.mark.parametrize("has_keyword", [True, False])
def test_one_stratum_may_be_empty(has_keyword):
    drawn = draw_passages(corpus(0)[0], np.full(1000, has_keyword), 40, 0.25)
    assert len(drawn) == 40


def test_weights_undo_the_draw_even_if_half_the_sheet_is_filled():
    estimates = []
    for salt in range(30):
        passages, has_keyword = corpus(salt)
        drawn = draw_passages(passages, has_keyword, 80, 0.25)
        filled = drawn.head(40).set_index("passage_id")
        estimates.append(
            sampling_weights(filled.index, drawn)[filled.eval("book_id == 'a' and stratum == 'keyword'")].sum()
        )
    assert np.mean(estimates) == pytest.approx(140, rel=0.06)


def test_precision_and_recall_are_scikit_learns():
    rng = np.random.default_rng(0)
    score, weights = pd.Series(rng.random(50).round(1)), pd.Series(rng.random(50) + 1)
    present = rng.random(50) < score
    for row in threshold_curve(score, present, weights).itertuples():
        expected = [
            each(present, score >= row.threshold, sample_weight=weights) for each in (precision_score, recall_score)
        ]
        assert [row.precision, row.recall] == pytest.approx(expected)


def test_the_worst_errors_come_first():
    score = pd.Series([0.9, 0.1, 0.2, 0.7, 0.8, 0.3, 0, 0.4, 0.5, 0, 1], list("abcdefghijk"))
    rows = passages_to_read(score, pd.Series([True] * 3 + [False] * 4, list("abcdefg")), set("abcdefgk"))
    listed = pd.DataFrame(rows).groupby("listed_as")["passage_id"].sum().to_dict()
    assert listed == {"false positive": "ed", "false negative": "bc", "read next": "ih"}


def test_a_list_grows_by_the_neighbours_that_seeds_share():
    from spacy.vocab import Vocab

    vocab, words = Vocab(), [a + b for a in "abcdefghij" for b in "abcdefghijklmnopqrst"]
    for place, word in enumerate(words):
        vocab.set_vector(word, np.array([np.cos(place / 100), np.sin(place / 100)], np.float32))
    vocab.vectors.add(vocab.strings.add("borrower"), row=vocab.vectors.find(key=words[80]))
    grown, unknown = grow([words[60], words[100], "zzz"], vocab)
    assert (len(grown), unknown) == (30, ["zzz"])
    assert set(words[77:84]) <= set(grown[3:14])


def test_a_list_counts_lemmas(tmp_path):
    (path := tmp_path / "list.txt").write_bytes("Haus\r\nKühe\r\n".encode("utf-8-sig"))
    text = Text(
        "p", "b", "de", "Häuser, ein Haus und Kühe", {"entities": [], "lemmas": [("Häuser", "Haus"), ("Kühe", "Kuh")]}
    )
    assert list_counts([text], {"rural": read_words(path)})["rural"]["p"] == 3
