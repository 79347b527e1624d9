"""Word files and PDFs."""

import textwrap
from io import BytesIO

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from .books import ASKED, BREAD, MILL, STORY, THAW, chapters, paragraphs, pdf


def saved(file):
    buffer = BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def test_word(read):
    file = docx.Document()
    file.sections[0].header.paragraphs[0].text = "A running head."
    file.add_heading("The Mill", 0)
    for title, texts in STORY:
        file.add_heading(title, 1)
        for text in texts:
            file.add_paragraph(text)
        file.add_paragraph("The weir in winter.", style="Caption")
    book = read(saved(file), ".docx")
    assert chapters(book) == STORY
    assert (book.title, book.author, book.year) == ("The Mill", None, None)


def test_words_tracked_changes_are_accepted(read):
    file = docx.Document()
    paragraph = file.add_paragraph("The river was ")._element
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>low.</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>high.</w:t></w:r></w:ins>"))
    assert paragraphs(read(saved(file), ".docx")) == ["The river was high."]


def typeset(story, lines_a_page):
    """Indented paragraphs that run over the pages, between a running head and a page number."""
    lines = []
    for title, texts in story:
        lines.append((200, 16, title))
        for text in texts:
            lines += [(50 if n else 62, 10, line) for n, line in enumerate(textwrap.wrap("  " + text, 50))]
    pages = []
    for start in range(0, len(lines), lines_a_page):
        page = [(x, 600 - 14 * n, size, text.strip()) for n, (x, size, text) in enumerate(lines[start:][:lines_a_page])]
        pages.append([(200, 660, 10, "THE MILL"), *page, (240, 40, 10, str(len(pages) + 1))])
    return pages


def test_pdf(read):
    book = read(pdf(typeset(STORY, 4), info="/Title(The Mill)/Author(Ada Weir)"), ".pdf")
    assert chapters(book) == STORY
    assert (book.title, book.author, book.year) == ("The Mill", "Ada Weir", None)


def test_a_chapter_on_every_page_is_no_running_head(read):
    story = [(f"Chapter {n}", [text]) for n, text in enumerate([MILL, ASKED, THAW, BREAD], 1)]
    assert chapters(read(pdf([typeset([chapter], 20)[0] for chapter in story]), ".pdf")) == story


def test_pdf_hyphens_and_footnotes(read):
    page = [
        (50, 600, 10, "The miller and his only daugh-"),
        (50, 586, 10, "ter walked down along the well-"),
        (50, 572, 10, "worn path to the frozen weir."),
        (224, 576, 6, "1"),
        (50, 100, 7, "1 A weir is a low dam."),
    ]
    assert paragraphs(read(pdf([page]), ".pdf")) == [
        "The miller and his only daughter walked down along the well-worn path to the frozen weir."
    ]
