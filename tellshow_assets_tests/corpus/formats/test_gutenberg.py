"""Project Gutenberg's three generations of header, and its licence."""

import pytest

from .books import MILL, STORY, TEXT, THAW, chapters, paragraphs

TERMS = "You may pass this etext on under the Project Gutenberg License.\n\nAsk your lawyer first.\n\n"
START = "*** START OF THIS PROJECT GUTENBERG EBOOK THE\nMILL ***\n\n"
END = "\n\n*** END OF THIS PROJECT GUTENBERG EBOOK THE MILL ***\n\n"
SMALL_PRINT = (
    f"***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\n{TERMS}"
    "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n\n"
)
GENERATIONS = {
    "1990s": "**The Project Gutenberg Etext of The Mill, by Weir**\n#2 in our series by Ada Weir\n\n"
    f"May, 1996  [Etext #77]\n\n{SMALL_PRINT}{TEXT}\nEnd of The Project Gutenberg Etext of The Mill\n",
    "2000s": f"{TERMS}Title: The Mill\n\nAuthor: Ada Weir\n\nRelease Date: May 1, 2004 [EBook #77]\n\n{START}"
    f"Produced by A. Volunteer\n\n{TEXT}\nEnd of Project Gutenberg's The Mill, by Ada Weir{END}{TERMS}",
    "2020s": f"The Project Gutenberg eBook of The Mill\n\n{TERMS}Title: The Mill\n\nAuthor: Ada Weir\n\n"
    "Release date: May 1, 2004 [eBook #77]\n        Most recently updated: June 2, 2024\n\n"
    f"{START.replace('THIS', 'THE')}{TEXT}{END.replace('THIS', 'THE')}{TERMS}",
}


@pytest.mark.parametrize("generation", GENERATIONS)
def test_the_story_whole_and_no_licence(read, generation):
    book = read(GENERATIONS[generation])
    assert chapters(book) == STORY
    assert (book.title, book.author, book.identifier, book.year) == ("The Mill", "Ada Weir", "77", None)


@pytest.mark.parametrize(
    "licence",
    [SMALL_PRINT, END + TERMS + START, "<<THIS ELECTRONIC VERSION IS PROVIDED BY PROJECT GUTENBERG.>>\n\n"],
)
def test_a_licence_block_inside(read, licence):
    assert chapters(read(START + TEXT.replace("Chapter 2", licence + "Chapter 2") + END)) == STORY


@pytest.mark.parametrize("marker", [START, END])
def test_a_strip_of_most_of_the_book_is_refused(read, marker):
    most = f"{THAW}\n\n" * 30
    text = f"{most}{marker}{MILL}" if marker == START else f"{START}{MILL}{marker}{most}{TERMS[:64]}"
    assert sorted(paragraphs(read(text))) == [THAW] * 30 + [MILL]


def test_a_story_may_speak_of_gutenberg(read):
    text = "She spent her evenings reading proofs for Project Gutenberg."
    assert paragraphs(read(f"{MILL}\n\n{text}")) == [MILL, text]


@pytest.mark.parametrize("suffix", [".txt", ".html"])
@pytest.mark.parametrize(
    ("first", "second", "joint"),
    [
        ("The Mill", "A Tale", ": "),
        ("The Mill;", "or, The Thaw", " "),
        ("The Mill", "(to say nothing of the weir)", " "),
        ("The True and Surprising History of the Mill that Stood", "Idle All Winter", " "),
    ],
)
def test_a_titles_second_line(read, suffix, first, second, joint):
    text = f"{TERMS}Title: {first}\n       {second}\n\nAuthor: Ada Weir\n\n{START}{TEXT}{END}"
    assert read(text if suffix == ".txt" else f"<pre>{text}</pre>", suffix).title == first + joint + second
