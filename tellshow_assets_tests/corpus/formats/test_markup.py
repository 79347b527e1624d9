"""HTML, Markdown, EPUB and TEI."""

import pytest

from .books import ASKED, BREAD, LINES, MILL, PAGES, STORY, THAW, chapters, epub, paragraphs, tei
from .test_gutenberg import END, START, TERMS


def test_html(read):
    noted = PAGES[0].replace("ice.", 'ice.<a href="#n1">[1]</a><span class="pagenum">7</span>')
    book = read(
        '<html lang="en-GB"><head><title>The Mill</title><meta name="author" content="Weir, Ada">'
        "<style>p {}</style></head><body><nav>Home</nav><h1>The Mill</h1>"
        + '<p><a href="#c">A chapter of this book.</a></p>'
        * 3
        + f'{noted}<figure><img src="a.png"><figcaption>The weir.</figcaption></figure>'
        f'<div class="footnote"><p>It was thin.</p></div>{PAGES[1]}<footer>Our terms.</footer></body></html>',
        ".html",
    )
    assert chapters(book) == STORY
    assert (book.title, book.author, book.language) == ("The Mill", "Ada Weir", "en")


@pytest.mark.parametrize(
    "page",
    [
        "<br><br>\n".join(LINES),
        "".join(f"<div><span>{line}</span></div>" for line in LINES),
        "".join(f"<p>{line}" for line in LINES),
        f"<pre>{TERMS}{START}</pre>{''.join(PAGES)}<pre>{END}{TERMS}</pre>",
        '<div class="toc">' + "".join(PAGES),
        "".join(PAGES).replace("<p>The mill", '<p><img alt="T">he <i>mi</i>ll').replace("é", "&eacute;"),
        "".join(PAGES).replace("Chapter 1", '<a href="#contents">Chapter<br>1</a>'),
    ],
)
def test_html_however_it_is_written(read, page):
    assert chapters(read(page, ".htm")) == STORY


def test_html_in_a_code_page_that_it_declares(read):
    page = '<meta charset="windows-1251"><p>Мельница стояла всю зиму.</p>'
    assert paragraphs(read(page.encode("cp1251"), ".html")) == ["Мельница стояла всю зиму."]


def test_markdown(read):
    marked = MILL.replace("idle", "*idle*").replace("weir", "[weir](weir.html)[^1]").replace(" He", "\nHe")
    book = read(
        '---\ntitle: "The Mill"\nauthor: Ada Weir\ndate: 2020\n---\n\n# The Mill\n\n## Chapter 1 {#one}\n\n'
        f"{marked}\n\n![The weir](weir.png)\n\n> {ASKED}\n\nChapter 2\n---\n\n"
        f"{THAW}\n\n***\n\n{BREAD}\n\n[^1]: A dam.",
        ".md",
    )
    assert chapters(book) == STORY
    assert (book.title, book.author, book.year) == ("The Mill", "Ada Weir", None)


def test_epub_2(read):
    book = read(
        epub(
            ["<p>This copy belongs to a library.</p>", *PAGES],
            metadata='<dc:title>The Mill</dc:title><dc:creator opf:role="ill">Tom Reed</dc:creator>'
            '<dc:creator>Weir, Ada</dc:creator><dc:date opf:event="publication">2008-06-27</dc:date>'
            "<dc:language>eng</dc:language><dc:identifier>http://www.gutenberg.org/77</dc:identifier>",
            guide='<reference type="copyright-page" href="page%200.xhtml"/>',
        ),
        ".epub",
    )
    assert chapters(book) == STORY
    assert (book.title, book.author, book.year) == ("The Mill", "Ada Weir", None)
    assert (book.language, book.identifier) == ("en", "77")


def test_epub_3_drops_what_is_marked_as_apparatus(read):
    pages = [
        f'<section epub:type="introduction"><p>{BREAD * 10}</p></section>',
        PAGES[0].replace("ice.", 'ice.<a epub:type="noteref">a</a>') + '<aside epub:type="footnote">Thin.</aside>',
        PAGES[1],
        f'<section role="doc-afterword"><p>{ASKED}</p></section>',
    ]
    book = read(epub(pages), ".epub")
    assert chapters(book) == STORY
    assert book.left_out == ["Left out the part marked as introduction (141 words)."]


NAV = '<nav><a href="page%200.xhtml">Ice</a><a href="page%201.xhtml">Thaw</a></nav>'
NCX = "".join(
    f'<navPoint><navLabel><text>{label}</text></navLabel><content src="page%20{n}.xhtml"/></navPoint>'
    for n, label in enumerate(["Ice", "Thaw"])
)


@pytest.mark.parametrize(
    ("name", "properties", "contents"), [("nav.xhtml", "nav", NAV), ("toc.ncx", "", f"<ncx>{NCX}</ncx>")]
)
def test_epub_chapters_with_no_marked_heading_come_from_the_contents(read, name, properties, contents):
    book = epub(
        [f"<p>{MILL}</p>", f"<p>THAW</p><p>{THAW}</p>"],
        manifest=f'<item id="toc" href="{name}" properties="{properties}"/>',
        files={f"book/{name}": contents},
    )
    assert chapters(read(book, ".epub")) == [("Ice", [MILL]), ("Thaw", [THAW])]


def test_an_epubs_obfuscated_fonts_are_no_drm(read):
    listed = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/font.otf"/></encryption>'}
    assert chapters(read(epub(PAGES, files=listed), ".epub")) == STORY


def test_eltec(read):
    header = (
        "<titleStmt><title>The Mill : ELTeC edition</title><author>Weir, Ada (1850-1920)</author></titleStmt>"
        '<sourceDesc><bibl type="printSource"><date>1930</date></bibl>'
        '<bibl type="firstEdition"><date>1891</date></bibl></sourceDesc>'
        '<langUsage><language ident="en"/></langUsage>'
    )
    body = "".join(f'<div type="chapter">{page.replace("h2", "head")}</div>' for page in PAGES)
    book = read(
        tei(
            body.replace("ice.", 'ice.<note>Thin.</note> <pb n="2"/>') + "<trailer>Here it ends.</trailer>",
            header=header,
            front='<div type="titlepage"><p>A tale of the river.</p></div>',
            back='<div type="afterword"><p>She wrote no more.</p></div>',
        ),
        ".xml",
    )
    assert chapters(book) == STORY
    assert (book.title, book.author, book.year) == ("The Mill", "Ada Weir", 1891)
    assert (book.language, book.identifier) == ("en", "T7")


def test_a_later_editions_date_is_no_year(read):
    header = '<sourceDesc><bibl type="printSource"><date>1930</date></bibl></sourceDesc>'
    assert read(tei(f"<p>{MILL}</p>", header=header), ".xml").year is None


def test_dta(read):
    body = """<div n="1"><p>Die Muͤhle ſtand den gan-<lb/>
        <fw type="catch">zen</fw><lb/><pb n="2"/><fw type="header">Die Mühle.</fw><lb/>
        zen Win¬<lb/>ter <choice>
          <sic>ſtll</sic>
          <corr>ſtill</corr>
        </choice>, und der Haus-<lb/>und Hofhund ſchlief am Nord-<lb/>Oſt<lb/>Tor, bis es tau
        <lb break="no"/>te.</p><lg><l>Es klappert,</l><l>es rauſcht.</l></lg></div>"""
    assert paragraphs(read(tei(body), ".xml")) == [
        "Die Mühle stand den ganzen Winter still, und der Haus- und Hofhund schlief am Nord-Ost Tor, bis es taute.",
        "Es klappert, es rauscht.",
    ]


def test_tei_chapters_need_no_heading(read):
    body = f'<div type="chapter"><p>{MILL}</p></div><div type="chapter"><p>{THAW}</p></div>'
    assert chapters(read(tei(body), ".xml")) == [(None, [MILL]), (None, [THAW])]


def test_an_epubs_title_page_may_hold_the_first_chapter(read):
    guide = '<reference type="title-page" href="page%200.xhtml"/>'
    book = read(epub([PAGES[0] + f"<p>{MILL}</p>" * 20, PAGES[1]], guide=guide), ".epub")
    assert [chapter.title for chapter in book.chapters] == ["Chapter 1", "Chapter 2"]


def test_a_control_character_does_not_cost_the_book(read):
    assert paragraphs(read(f"<p>{MILL}</p>\f<p>{THAW}</p>\x1a", ".html")) == [MILL, THAW]
