"""What holds for any input."""

import textwrap
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.core.errors import UnreadableError

from .books import MILL, PAGES, STORY, epub, paragraphs, pdf, tei
from .test_gutenberg import END, SMALL_PRINT, START
from .test_word_and_pdf import typeset

quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)

words = st.sampled_from(["mill", "river", "the", "cœur", "turned", "slowly", "don't", "under", "snow", "and"])
sentences = st.lists(words, min_size=3, max_size=40).map(lambda some: " ".join(some).capitalize() + ".")
stories = st.lists(st.lists(sentences, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=8)
PIECES = [
    MILL, START, END, SMALL_PRINT, "\n", "\n\n", "\n\n\n", " ", "\t", "\r", "\u2028", "\u00ad", "e", "\u0301", "\v",
    "CONTENTS", "Chapter 1", "I", "THE END", "NOTES", "APPENDIX", "by", "To ", "Title: ", "Author: ", "-\n", "# ", "é",
    "[Illustration", "[1]", "]", "*", "_", "|",
    "<p>", "</p>", "<h2>", "</h2>", "<br>", "<pre>", "<a href='#'>", "<td>", "<!--", "&#1;",
]  # fmt: skip


@quick
@given(stories, st.integers(40, 100), st.sampled_from(["\n\n", "\n", "\r\n\r\n"]))
def test_no_word_of_a_plain_story_is_lost(read, story, width, between):
    book = read(between.join(textwrap.fill(text, width) for text in story))
    assert " ".join(paragraphs(book)) == " ".join(story)


@quick
@given(stories)
def test_the_formats_agree(read, story):
    tagged, plain = "".join(f"<p>{text}</p>" for text in story), "\n\n".join(story)
    saved = {".txt": plain, ".md": plain, ".html": tagged, ".xml": tei(tagged), ".epub": epub([tagged])}
    for suffix, content in saved.items():
        assert paragraphs(read(content, suffix)) == story


@pytest.mark.parametrize("suffix", [".txt", ".md", ".html"])
@quick
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_gives_tidy_paragraphs_or_a_refusal(read, suffix, pieces):
    try:
        book = read("".join(pieces), suffix)
    except UnreadableError as error:
        assert error.__cause__ is None  # or a fault of ours would pass for damage
    else:
        assert book.chapters
        assert all(chapter.paragraphs for chapter in book.chapters)
        for text in paragraphs(book):
            assert text
            assert text == unicodedata.normalize("NFC", " ".join(text.split()))


@pytest.mark.parametrize("suffix", [".epub", ".pdf", ".xml"])
@quick
@given(place=st.floats(0, 1), damage=st.binary(min_size=1, max_size=8))
def test_damage_is_read_or_refused(read, suffix, place, damage):
    raw = {".epub": epub(PAGES), ".pdf": pdf(typeset(STORY, 4)), ".xml": tei(f"<p>{MILL}</p>").encode()}[suffix]
    at = int(place * len(raw))
    with suppress(UnreadableError):
        assert read(raw[:at] + damage + raw[at + len(damage) :], suffix).chapters
