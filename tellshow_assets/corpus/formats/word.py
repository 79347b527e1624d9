"""Word (.docx): the body's paragraphs, with tracked changes accepted. Notes and headers lie elsewhere."""

import re
from collections.abc import Iterator
from io import BytesIO

import docx
from docx.document import Document as WordFile
from docx.oxml.ns import qn

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.formats.archive import open_archive
from tellshow_assets.corpus.formats.markup import Element
from tellshow_assets.corpus.story import headings
from tellshow_assets.corpus.story.blocks import Block, Draft, tidy

_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"  # what .doc files and password-protected .docx files begin with
_HEADING = re.compile(r"heading (\d)")
_APPARATUS = re.compile(r"toc |contents |index |caption|subtitle|author|(?:foot|end)note|header|footer")
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_ASIDES = (qn("w:txbxContent"), qn("w:moveFrom"), qn("w:del"))


def read(raw: bytes, encoding: str | None) -> Draft:
    """`encoding` is not used: a Word file is always Unicode."""
    if raw.startswith(_OLD_CONTAINER):
        raise UnreadableError("The file is encrypted, or in Word's old format. Save it as .docx, with no password.")
    open_archive(raw).close()
    file = docx.Document(BytesIO(raw))
    paragraphs = list(_paragraphs(file))
    draft = Draft(headings.guess(_blocks(paragraphs)))
    if not draft.blocks and file.inline_shapes:
        raise UnreadableError("The file has pictures but no text: its pages may be scans. Run OCR on them.")
    draft.title = next((tidy(text) for style, text in paragraphs if style == "title"), None)
    properties = file.core_properties
    if properties.title and properties.title != "Word Document":  # else the "author" is only the typist
        draft.title, draft.author = tidy(properties.title), tidy(properties.author)
    return draft


def _paragraphs(file: WordFile) -> Iterator[tuple[str, str]]:
    """The style's name, which Word stores in English in every language, and the text."""
    styles = {style.style_id: (style.name or "").lower() for style in file.styles}
    body = file.element.body
    for aside in list(body.iter(*_ASIDES)):
        aside.clear()
    for paragraph in body.iter(qn("w:p")):
        yield styles.get(paragraph.style, ""), _text(paragraph)


def _text(paragraph: Element) -> str:
    # python-docx's own `text` leaves out tracked insertions and the text of content controls.
    parts = paragraph.iter(qn("w:t"), *_CHARACTERS)
    return "".join(_CHARACTERS.get(part.tag) or part.text or "" for part in parts)


def _blocks(paragraphs: list[tuple[str, str]]) -> Iterator[tuple[Block, int]]:
    """Each block, with the number of empty paragraphs above it."""
    gap = 0
    for style, text in paragraphs:
        if style == "title" or _APPARATUS.match(style):
            continue
        heading = _HEADING.fullmatch(style)
        for part in map(tidy, [text] if heading else text.split("\n\n")):
            if part:
                yield Block(part, int(heading[1]) if heading else 0), gap
            gap = 0 if part else gap + 1
