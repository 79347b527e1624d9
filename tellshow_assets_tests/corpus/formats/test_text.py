"""Plain text as people save it."""

import textwrap
import unicodedata

import pytest

from .books import ASKED, BREAD, LINES, MILL, STORY, TEXT, THAW, chapters, paragraphs

WRAPPED = "\n\n".join(textwrap.fill(line, 60) for line in LINES)
SAVED = {
    "unwrapped": TEXT,
    "wrapped": WRAPPED,
    "crlf": WRAPPED.replace("\n", "\r\n"),
    "cr": WRAPPED.replace("\n", "\r"),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "cp1252": TEXT.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", TEXT),
    "a paragraph a line": "\n".join(LINES),
    "wrapped with no blank lines": WRAPPED.replace("\n\n", "\n"),
    "indented": "\n".join(textwrap.fill(line, 60, initial_indent="    ") for line in LINES),
    "double-spaced": WRAPPED.replace("\n", "\n\n"),
    "trailing spaces": WRAPPED.replace("\n", " \t\n"),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_story(read, way):
    assert chapters(read(SAVED[way])) == STORY


def test_another_code_page_is_a_setting(read):
    text = "Мельница стояла всю зиму, и мельник молчал."
    for saved_as in ("cp1251", "utf-8", "utf-8-sig", "utf-16"):  # one library may hold them all
        assert paragraphs(read(text.encode(saved_as), encoding="cp1251")) == [text]


def test_letters_beyond_ascii_stay_whole(read):
    text = "Her cœur was privé, she said in the Straße, and wrote μῆνιν ἄειδε on the wall."
    assert paragraphs(read(unicodedata.normalize("NFD", text))) == [text]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_header_lines_describe_the_book(read, gap):
    book = read(f"Title: The Mill\nAuthor: Ada Weir\nLanguage: English{gap}{WRAPPED}")
    assert (book.title, book.author, book.language) == ("The Mill", "Ada Weir", "en")
    assert chapters(book) == STORY


def test_a_short_file_with_no_headings_is_kept_whole(read):
    texts = ["Rain.", "To Anna, the house seemed small.", "“No!”", MILL, "Nobody came"]
    assert chapters(read("\n\n".join(texts))) == [(None, texts)]


def test_a_huge_paragraph_and_a_huge_file_are_whole(read):
    long = " ".join([MILL] * 80)
    assert paragraphs(read("\n".join([long] * 70))) == [long] * 70


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("CHAPTER XIV.", "CHAPTER XIV."),
        ("Chapter Twenty-One: In which we dine", "Chapter Twenty-One: In which we dine"),
        ("PART TWO\n\nI\n\nThe Thaw", "PART TWO: I: The Thaw"),
        ("Zweites Kapitel", "Zweites Kapitel"),
        ("\n\nThe Thaw", "The Thaw"),
        ("CHAPTER IX\n\nFINIS.", "CHAPTER IX: FINIS."),
    ],
)
def test_headings(read, heading, title):
    book = read(f"{MILL}\n\n{ASKED}\n\n{MILL}\n\n{heading}\n\n{THAW}\n\n{BREAD}")
    assert chapters(book) == [(None, [MILL, ASKED, MILL]), (title, [THAW, BREAD])]


@pytest.mark.parametrize("text", ["Part one of the plan had failed.", "I Think Not!", "M. Dupont smiled."])
def test_sentences_are_not_headings(read, text):
    assert paragraphs(read(f"{MILL}\n\n{text}\n\n{THAW}")) == [MILL, text, THAW]


def test_broken_words_are_mended_and_compounds_kept(read):
    book = read(
        "The sitting-room was cold, and the well-\nknown miller sat in the sitting-\nroom with his daugh-\nter."
    )
    assert paragraphs(book) == [
        "The sitting-room was cold, and the well-known miller sat in the sitting-room with his daughter."
    ]


def test_stars_go_unless_they_stand_inside_a_word(read):
    assert paragraphs(read("It was *so* like 7*7, d**n it.*")) == ["It was so like 7*7, d**n it."]
