import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

from tellshow_assets.corpus.document import Chapter
from tellshow_assets.labels.quote import Quote
from tellshow_assets.labels.search.linking import Book, Catalogue
from tellshow_assets.labels.search.locate import Search
from tellshow_assets.labels.search.matching import Finder
from tellshow_assets.labels.search.passages import BookText
from tellshow_assets_tests.studies import STORIES

PARAGRAPHS = [
    "The tide was out. They've carried the boat down to the water, and nobody spoke of it again.",
    "“I have made up my mind,” said Zoë, turning from the window, “and I shall sail on Monday.”",
    "Her brother laughed at that. The lamp went out at midnight. He was sorry afterwards, and for years.",
    "Nothing came of it. The lamp went out at midnight.",
]
FINDER = Finder("\n\n".join(PARAGRAPHS))
STORY = BookText([Chapter(None, STORIES[0].read_text(encoding="utf-8").strip().split("\n\n")[1:])])


@pytest.mark.parametrize(
    ("quote", "opening", "closing", "omissions"),
    [
        ("They carried the boat down to the water", "They've", "water", 0),
        ("down to the water,And nobody SPOKE", "down", "spoke", 0),
        ('my mind," said Zoe, turning', "my", "turning", 0),
        ("I have made up my mind, and I shall sail on Monday.", "I have", "Monday", 1),
        ("Her brother laughed at that. . . . He was sorry afterwards", "Her", "afterwards", 1),
        ("…carried the boat down […] I shall sail on Monday", "carried", "Monday", 1),
        ("I shall sail on Monday. Her brother laughed", "I shall", "laughed", 0),
        ("Nobody spoke of it again. ― Ann Author, The Tide", "nobody", "again", 0),
        ("Nobody spoke of it again (chapter 3, p. 12).", "nobody", "again", 0),
        ("<i>Nobody</i> spoke&nbsp;of it again.<br />", "nobody", "again", 0),
        ("He [her brother Tom] was sorry afterwards", "He", "afterwards", 0),
    ],
)
def test_finds_whole_words(quote, opening, closing, omissions):
    match = FINDER.find(quote)
    span = FINDER.text[match.start : match.end]
    assert (match.status, match.omissions) == ("matched", omissions)
    assert span.startswith(opening)
    assert span.endswith(closing)


@pytest.mark.parametrize(
    ("quote", "status"),
    [
        ("Her brother laughed", "too short"),
        ("Her brother laughed. - Ann Author", "too short"),
        ("?!", "too short"),
        ("The lamp went out at midnight.", "ambiguous"),
        ("The lamp went owt at midnight.", "ambiguous"),
        ("They bore the vessel to the sea, and no one mentioned it again.", "not found"),
        ("He was sorry afterwards, and for years... They've carried the boat down to the water", "not found"),
        ("Her brother laughed at that - And then he bought a horse and rode away", "not found"),
    ],
)
def test_does_not_guess(quote, status):
    assert FINDER.find(quote).status == status


def test_the_score_is_normalised_indel_similarity():
    expected = Indel.normalized_similarity("carriedthebotadowntothewater", "carriedtheboatdowntothewater")
    assert FINDER.find("carried the bota down to the water").score == pytest.approx(100 * expected)


def test_other_alphabets():
    finder = Finder("Ήταν νύχτα. Το καράβι έφυγε από το λιμάνι χωρίς φώτα.")
    assert finder.find("το καραβι εφυγε απο το λιμανι").score == 100


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab c'.[]-é😀\n", max_size=80), st.integers(0, 40), st.text("ab c", max_size=4))
def test_any_match_is_a_span_of_the_book(text, start, added):
    match = Finder(text * 2).find(added + text[start:] + added)
    assert match.status != "matched" or (0 <= match.start < match.end <= 2 * len(text) and match.score > 90)


@pytest.mark.parametrize("limit", [20, 60, 250])
def test_any_stretch_is_found_and_lies_in_its_passage(limit):
    finder, words, draw = Finder(STORY.text), STORY.text.split(), random.Random(limit)
    for _ in range(100):
        first, length = draw.randrange(len(words) - 50), draw.randint(8, 50)
        match = finder.find(" ".join(words[first : first + length]))
        passage = STORY.passage(match.start, match.end, limit)
        assert (STORY.word_at(match.start), STORY.word_at(match.end - 1)) == (first + 1, first + length)
        assert passage["words"] == len(passage["text"].split()) <= limit
        assert length > limit or STORY.text[match.start : match.end] in passage["text"]


def passage_of(quote, chapters, limit):
    book = BookText(chapters)
    start = book.text.index(quote)
    return book.passage(start, start + len(quote), limit)


def test_a_passage_is_whole_paragraphs_within_its_chapter():
    chapters = [Chapter("One", ["An earlier chapter."]), Chapter("Two", PARAGRAPHS)]
    assert passage_of("Her brother", chapters, 50)["text"] == "\n\n".join(PARAGRAPHS[1:3])
    passage = passage_of("Her brother", chapters, 250)
    assert (passage["text"], passage["chapter"], passage["chapter_title"]) == ("\n\n".join(PARAGRAPHS[:3]), 2, "Two")


def test_a_long_paragraph_is_cut_between_sentences():
    sentences = [f"Mr. Smith counted sheep {number} again." for number in range(30)]
    assert passage_of("sheep 20", [Chapter(None, [" ".join(sentences)])], 20)["text"] == " ".join(sentences[18:21])


CATALOGUE = Catalogue(
    [
        Book("moby", "Moby Dick; or The Whale", "Melville, Herman"),
        Book("moreau", "The Island of Doctor Moreau", "H. G. Wells"),
        Book("avonlea", "Anne Of Avonlea", "Lucy Maud Montgomery"),
        Book("idiot", "The Idiot", "Fyodor Dostoyevsky"),
        Book("poems-a", "Poems", "Emily Brontë"),
        Book("poems-b", "Poems", "John Keats"),
        Book("shelf/bare", "bare", None),
    ]
)


@pytest.mark.parametrize(
    ("title", "author", "books"),
    [
        ("Moby-Dick", "Herman Melville", ["moby"]),
        ("Island of Dr. Moreau: A Possibility", "H.G. Wells", ["moreau"]),
        ("Anne of Avonlea (Anne of Green Gables, #2)", "L.M. Montgomery", ["avonlea"]),
        ("Anne of the Island", "L.M. Montgomery", []),
        ("Idiot", "Feodor Dostoevsky", ["idiot"]),
        ("The Idiot: A Novel", "Elif Batuman", []),
        ("Poems", "Emily Bronte", ["poems-a"]),
        ("Poems", None, ["poems-a", "poems-b"]),
        ("Bare", "Anyone", ["shelf/bare"]),
        (None, "Keats", ["poems-b"]),
    ],
)
def test_links_despite_spellings(title, author, books):
    assert CATALOGUE.link(title, author) == books


def search(quotes, texts):
    searching = Search(quotes, [Book(name, name, None) for name in texts], 250)
    return searching.rows(lambda book_id: searching.in_book(book_id, BookText([Chapter(None, texts[book_id])])))


def quote(text, title=None, **ends):
    return Quote(text, title, None, (), "source", "file", **ends)


def test_a_quote_that_names_no_book_is_sought_in_all():
    quotes = [quote("I shall sail on Monday"), quote("nobody spoke of it again"), quote("nobody spoke of it", "Emma")]
    matches, _ = search(quotes, {"one": PARAGRAPHS[:1], "two": PARAGRAPHS[:2]})
    assert [(row["status"], row.get("book_id")) for row in matches] == [
        ("matched", "two"),
        ("ambiguous", None),
        ("no book", None),
    ]


def test_quotes_share_a_passage_and_books_do_not():
    quotes = [quote("carried the boat down", "one"), *(quote("nobody spoke of it", title) for title in ("one", "two"))]
    matches, passages = search(quotes, {"one": PARAGRAPHS, "two": PARAGRAPHS})
    assert matches[0]["passage_id"] == matches[1]["passage_id"] != matches[2]["passage_id"]
    assert len(passages) == 2


@pytest.mark.parametrize(("length", "status"), [(36, "matched"), (190, "matched"), (70, "not found")])
def test_a_released_passage_is_found_by_its_ends_and_length(length, status):
    matches, passages = search(
        [quote('"I have made up my', closing="and for years.", length=length)], {"one": PARAGRAPHS}
    )
    assert matches[0]["status"] == status
    assert [row["text"] for row in passages] == ["\n\n".join(PARAGRAPHS[1:3])] * (status == "matched")
