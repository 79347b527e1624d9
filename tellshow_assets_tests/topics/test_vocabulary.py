import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.topics.masking import mask
from tellshow_assets.topics.settings import Vocabulary
from tellshow_assets.topics.texts import CAPITALISED, Text, split_words
from tellshow_assets.topics.vocabulary import make_bags
from tellshow_assets.topics.witnesses import USES, tag_witnesses


def texts(*rows, book="b", language="en"):
    """Each row is a text, or a text and the entities that spaCy found in it."""
    rows = [(row,) if isinstance(row, str) else row for row in rows]
    return [
        Text(f"{book}{number}", book, language, text, {"entities": entities, "lemmas": None})
        for number, (text, *entities) in enumerate(rows)
    ]


def words(passages, retellings=None, **chosen):
    return set(make_bags(passages, retellings, Vocabulary(min_documents=1, **chosen)).frequencies)


def test_words_stay_whole_and_contractions_leave_no_scraps():
    text = "privé cœur Straße λόγος Anna’s don't won’t l'amour _soft_ well-bred"
    assert split_words(text) == ["privé", "cœur", "Straße", "λόγος", "Anna", "amour", "soft", "well", "bred"]
    assert len(split_words(unicodedata.normalize("NFD", "déjà"))) == 1


@settings(derandomize=True, max_examples=200)
@given(st.text())
def test_every_word_is_letters_from_the_text(text):
    for word in split_words(text):
        assert word in text
        assert not any(character.isspace() or character in "'’0123456789" for character in word)


def test_a_name_that_opens_a_text_is_removed_by_what_the_book_shows_elsewhere():
    book = texts("Marlowe carried bread.", ("They fed Marlowe soup.", ("Marlowe", "PERSON")))
    bags = make_bags(book, None, Vocabulary(min_documents=1))
    assert set(bags.frequencies) == {"carried", "bread", "fed", "soup"}
    assert bags.removed == {("b", "Marlowe", "character"): 2}


def test_a_character_called_hope_leaves_hope():
    book = texts(("He met Hope there, and Hope wept.", ("Hope", "PERSON")), "All hope was gone, hope and faith.")
    bags = make_bags(book, None, Vocabulary(min_documents=1))
    assert bags.tokens == {"b0": ["met", "wept"], "b1": ["hope", "hope", "faith"]}


def test_names_are_pooled_by_book_and_not_beyond():
    one = texts(("He met Rose there, and Rose wept.", ("Rose", "PERSON")), book="one")
    other = texts("Rose petals fell, and the rose died.", book="other")
    assert make_bags(one + other, None, Vocabulary(min_documents=1)).tokens["other0"].count("rose") == 2


def test_god_providence_and_peoples_are_no_characters():
    tags = [("Christ", "PERSON"), ("Providence", "PERSON"), ("Norwegians", "NORP"), ("Raskolnikov", "NORP")]
    book = texts(("We thank God, and Christ, and Providence, the Norwegians and Raskolnikov.", *tags))
    assert words(book) == {"thank", "god", "christ", "providence", "norwegians"}
    assert "raskolnikov" in words(book, keep=["Raskolnikov"])


def test_a_character_whose_name_sounds_like_a_people_is_removed():
    book = texts(*[("Paint for Dorian.", ("Dorian", label)) for label in ("NORP", "NORP", "PERSON")])
    assert words(book) == {"paint"}


def test_places_stay_only_if_asked_for():
    book = texts(("Rain fell on Lisbon and on Tom.", ("Lisbon", "GPE"), ("Tom", "PERSON")))
    assert words(book) == {"rain", "fell"}
    assert words(book, keep_places=True) == {"rain", "fell", "lisbon"}


def test_german_nouns_stay_though_one_is_mistagged_once():
    book = texts(("Das Dorf sah Effi.", ("Dorf", "PER"), ("Effi", "PER")), *["Im Dorf."] * 5, language="de")
    assert words(book) == {"dorf"}


def test_boilerplate_goes_and_a_theme_in_every_retelling_stays():
    told = texts(*["The passage explores the themes of love, highlighting and emphasizing Love."] * 8)
    assert words(texts(*["Nothing."] * 8), told) == {"love"}


def test_the_papers_preset_has_exactly_its_filters():
    paper = Vocabulary(preset="paper")
    assert paper.pipeline == "en_core_web_trf"
    rows = [
        f"common {'the ox five' * (n < 5)} {'four' * (n < 4)} {'six' * (n < 6)} {'Tom' * (n < 5)}" for n in range(20)
    ]
    rows[0] = (rows[0], ("Tom", "PERSON"))  # removed here alone, which leaves it in four texts
    bags = make_bags(texts(*rows), None, paper)
    assert bags.frequencies == {"the": 5, "five": 5}
    assert len(bags.emptied) == 15


def test_a_text_without_words_is_listed_and_shifts_no_other():
    bags = make_bags(texts("bread", "and the", "bread"), None, Vocabulary())
    assert (bags.tokens, bags.emptied) == ({"b0": ["bread"], "b2": ["bread"]}, ["b1"])


@pytest.mark.parametrize(
    ("text", "masked"),
    [("Mr. John Reed’s hope", "someone’s hope"), ("REED cut a reed", "someone cut a reed"), ("Reeds", "Reeds")],
)
def test_masking_hides_a_whole_name_once(text, masked):
    assert mask(text, {"mr", "john", "reed"}) == masked


def tag_persons(asked):
    """A tagger that takes every capitalised word for a person, and keeps what it was asked."""

    def tag(contexts):
        asked.extend(contexts)
        return {text: {"entities": [(name, "PERSON") for name in CAPITALISED.findall(text)]} for text in asked}

    return tag


def test_a_name_is_tagged_a_few_times_in_each_book_and_removed_everywhere():
    rows, asked = [f"They rowed Marlowe past buoy {number}, and they sang." for number in range(40)], []
    books = texts(*rows, book="one") + texts(*rows, book="other")
    tag_witnesses(books, tag_persons(asked))
    assert len(asked) == 2 * USES  # and `They` never, since it only starts a sentence
    removed = make_bags(books, None, Vocabulary()).removed
    assert removed == {("one", "Marlowe", "character"): 40, ("other", "Marlowe", "character"): 40}


def test_a_witness_has_whole_words_around_it_and_gets_only_its_own_tag():
    [text], asked = texts(f"{'uphill ' * 30}went Tom and Ann {'downhill ' * 30}".strip()), []
    tag_witnesses([text], tag_persons(asked))
    assert text.tags["entities"] == [("Tom", "PERSON"), ("Ann", "PERSON")]
    assert {word for context in asked for word in context.split()} == set(text.words)
    assert max(map(len, asked)) < 100
