"""What is dropped around and within the story, and what must stay."""

import pytest

from .books import ASKED, BREAD, MILL, STORY, TEXT, THAW, chapters, paragraphs

HEADER = "Title: The Mill\nAuthor: Ada Weir\n\n"
ESSAY = "Ada Weir was born beside a river, and the critics agree that Weir never wrote of anything else at all. " * 6


@pytest.mark.parametrize(
    "front",
    [
        "THE MILL\n\nby\n\nAda Weir\n\nLONDON\n\nCopyright, 1901. All rights reserved.",
        "To my mother, with love.",
        "“All water runs to the sea.”\n\n--Old Proverb",
        "CONTENTS\n\nChapter 1\n\nChapter 2",
        "CONTENTS\n\nI. The miller looks at the ice . . . 1\nII. The river breaks loose . . . 9",
        "Contents\n\nChapter 1\n\nIce on the weir; a question.\n\nChapter 2\n\nThe thaw comes at last.",
        "Transcriber's Note: spelling is as printed.",
        "E-text prepared by A. Volunteer\n\n[Illustration: The weir\n\nin winter]",
    ],
)
def test_front_matter_is_dropped(read, front):
    assert chapters(read(f"{HEADER}{front}\n\n{TEXT}")) == STORY


@pytest.mark.parametrize(
    "back",
    [
        "THE END",
        "THE END\n\nMore good stories may be had wherever books are sold.",
        "FOOTNOTES:\n\n1. A weir is a low dam.",
        "Transcriber's Notes\n\nPage 4: a comma was added.",
        "Production notes for this edition\n\nDashes were restored.",
        "PRINTED BY SMITH AND SONS, LEEDS",
    ],
)
def test_end_matter_is_dropped(read, back):
    assert chapters(read(f"{TEXT}\n{back}")) == STORY


@pytest.mark.parametrize("heading", ["INTRODUCTION", "EDITOR'S PREFACE", "Foreword by Tom Reed"])
def test_an_editors_essay_is_dropped_and_reported(read, heading):
    book = read(f"{HEADER}{heading}\n\n{ESSAY}\n\n{TEXT}")
    assert chapters(book) == STORY
    assert book.left_out == [f'Left out "{heading}", which is not part of the story (120 words).']


@pytest.mark.parametrize(
    ("heading", "opening"),
    [
        (None, [BREAD]),
        (None, ["To my surprise, my mother had kept the letters."]),
        (None, ["Dear Tom,", "I send you these pages as I found them.", "Mary Reed"]),
        ("PROLOGUE", [BREAD]),
        ("INTRODUCTION", ["These papers were found in my uncle's desk."]),
    ],
)
def test_an_opening_that_may_be_fiction_stays(read, heading, opening):
    front = "\n\n".join(filter(None, ["THE MILL", "by Ada Weir", heading, *opening]))
    assert chapters(read(f"{HEADER}{front}\n\n{TEXT}")) == [(heading, opening), *STORY]


def test_notes_in_the_midst_of_the_story_are_fiction(read):
    half = f"{MILL}\n\n" * 10
    book = read(f"Chapter 1\n\n{half}BIOGRAPHICAL NOTES\n\n{THAW}\n\nChapter 2\n\n{half}")
    assert THAW in paragraphs(book)


def test_a_story_may_follow_the_contents_with_no_heading(read):
    assert paragraphs(read(f"CONTENTS\n\nThe Ice\n\nThe Thaw\n\n{ASKED}\n\n{MILL}")) == [ASKED, MILL]


def test_an_epilogue_after_the_end_stays(read):
    assert paragraphs(read(f"{TEXT}\nTHE END\n\nEPILOGUE\n\n{ASKED}"))[-1] == ASKED


@pytest.mark.parametrize(
    "marked",
    [
        "It was _very_ cold.",
        "It was *very* cold.",
        "It was very [Pg 12]cold.",
        "It was very cold.[1]\n\n[1] Ten below.",
        "It was very cold.[1]\n\n[Footnote 1: Ten [or so] below.\n\nSome say more.]",
        "It was very cold.*\n\n* Ten below.",
        "It was very [Illustration: Ice] cold.\n\n* * * * *\n\n[Illustration]",
    ],
)
def test_marks_and_notes_leave_no_trace(read, marked):
    assert paragraphs(read(f"{MILL}\n\n{marked}\n\n{THAW}")) == [MILL, "It was very cold.", THAW]


def test_an_unclosed_caption_costs_only_its_paragraph(read):
    assert paragraphs(read(f"{MILL}\n\n[Illustration: Ice\n\n{THAW}")) == [MILL, THAW]


def test_the_storys_own_brackets_and_lists_stay(read):
    texts = [MILL, "[She goes out.]", "* Buy flour."]
    assert paragraphs(read("\n\n".join(texts))) == [MILL, "[She goes out.]", "Buy flour."]


def test_a_relatives_introduction_is_dropped_but_not_the_authors(read):
    def introduced(signer):
        return chapters(read(f"{HEADER}INTRODUCTION BY {signer}\n\n{BREAD}\n\n{TEXT}"))

    assert introduced("CHARLOTTE WEIR") == STORY
    for signer in ("MRS. WEIR", "A. WEIR", "ADA MARY WEIR"):
        assert introduced(signer)[0][1] == [BREAD]


def test_an_essays_further_parts_go_with_it_but_not_a_prologue(read):
    life = "Little is known of the years in which Weir taught, and Weir herself never spoke of them to the Weir family."
    book = read(f"{HEADER}INTRODUCTION\n\n{ESSAY}\n\n\nHER YOUTH\n\n{life}\n\n\nPROLOGUE\n\n{life}\n\n{TEXT}")
    assert chapters(book) == [("PROLOGUE", [life]), *STORY]


def test_a_life_of_the_author_is_dropped(read):
    assert chapters(read(f"{HEADER}Ada Weir (1850-1920) was born beside a river.\n\n{TEXT}")) == STORY


@pytest.mark.parametrize(("last", "kept"), [(ESSAY, []), (BREAD, [BREAD])])
def test_an_editors_appendix_runs_to_the_end_if_it_keeps_naming_the_author(read, last, kept):
    story = f"{MILL}\n\n" * 20
    book = read(f"{HEADER}Chapter 1\n\n{story}APPENDIX\n\n{ESSAY}\n\nChapter 1\n\n{last}")
    assert paragraphs(book) == [MILL] * 20 + kept


def test_a_middle_name_is_not_the_authors_mark(read):
    preface = "It was in May that I came to the valley for the first time, and it was May again before I left it."
    assert paragraphs(read(f"Author: Ada May Weir\n\nPREFACE\n\n{preface}\n\n{TEXT}"))[0] == preface
