"""Cutting books into passages, and drawing the sample."""

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.corpus.document import Chapter
from tellshow_assets.corpus.passages import cut_books, cut_paragraphs
from tellshow_assets.corpus.sample import draw_sample

WORDS = st.sampled_from(["the", "Mill", "privé", "Mr.", "end.", "why?", "so,", "thus;", "“No!”", "—", "I."])
PARAGRAPHS = st.lists(st.lists(WORDS, min_size=1, max_size=60).map(" ".join), min_size=1, max_size=6)
LENGTHS = st.lists(st.integers(1, 12), min_size=2, max_size=6)
quick = settings(max_examples=60, derandomize=True, deadline=None)


@quick
@given(PARAGRAPHS, st.integers(1, 70))
def test_passages_tile_the_text_within_the_limit(paragraphs, limit):
    passages = cut_paragraphs(paragraphs, limit)
    assert " ".join(text for text, _ in passages).split() == " ".join(paragraphs).split()
    assert all(0 < words == len(text.split()) <= limit for text, words in passages)
    whole = [paragraph for text, _ in passages for paragraph in text.split("\n\n")]
    assert all(paragraph in whole for paragraph in paragraphs if len(paragraph.split()) <= limit)


@quick
@given(st.lists(PARAGRAPHS, min_size=1, max_size=3))
def test_ids_are_unique_and_places_rise(chapters):
    book = [Chapter(None, paragraphs) for paragraphs in chapters]
    alone, both = cut_books([("a", book)], 20), cut_books([("a", book), ("twin", book)], 20)
    assert both["passage_id"].is_unique
    assert both.head(len(alone)).equals(alone)
    assert alone["place"].is_monotonic_increasing
    assert alone["place"].between(0, 1, inclusive="neither").all()
    assert alone.groupby("chapter")["words"].sum().tolist() == [len(" ".join(each).split()) for each in chapters]


def test_a_long_paragraph_is_cut_between_sentences():
    sentences = ["She met Mr. J. Hale there.", "“Why?” she asked him.", "He left at once."]
    assert [text for text, _ in cut_paragraphs([" ".join(sentences)], 7)] == sentences


def test_one_paragraph_of_a_million_characters():
    passages = cut_paragraphs([" ".join(["The river rose again that night."] * 32_000)], 250)
    assert {words for _, words in passages[:-1]} == {246}
    assert all(text.endswith("night.") for text, _ in passages)


def test_ready_made_passages_are_never_joined():
    passages = cut_books([("a", [Chapter(None, ["One.", "Two.", "Far too long. Far too long."], ready_made=True)])], 4)
    assert passages["text"].tolist() == ["One.", "Two.", "Far too long.", "Far too long."]


def shelf(lengths):
    books = [(str(book), [Chapter(None, [f"{book} {n}" for n in range(each)])]) for book, each in enumerate(lengths)]
    return cut_books(books, 2)


@quick
@given(LENGTHS, st.integers(0, 50))
def test_the_sample_is_spread_and_stable(lengths, size):
    passages = shelf(lengths)
    sample = draw_sample(passages, size)
    assert len(sample) == min(size, sum(lengths))
    shares = [int((sample["book_id"] == str(book)).sum()) for book in range(len(lengths))]
    assert all(share == length or share >= max(shares) - 1 for share, length in zip(shares, lengths, strict=True))
    ids = set(sample["passage_id"])
    assert ids <= set(draw_sample(passages, size + 1)["passage_id"])
    assert ids == set(draw_sample(passages[::-1].assign(book_id="new " + passages["book_id"]), size)["passage_id"])
    others = passages["book_id"] != "0"
    assert ids & set(passages[others]["passage_id"]) <= set(draw_sample(passages[others], size)["passage_id"])


def test_scraps_are_drawn_last():
    passages = pd.DataFrame({"passage_id": ["a", "b", "c"], "book_id": "x", "words": [3, 200, 200]})
    assert draw_sample(passages, 2)["passage_id"].tolist() == ["b", "c"]
