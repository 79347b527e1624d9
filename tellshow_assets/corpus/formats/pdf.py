"""PDF with a text layer: the lines of each page, with where they stand and how large they are."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.formats.files import MAX_TEXT_BYTES, check_size
from tellshow_assets.corpus.formats.pdf_layout import Line, to_blocks
from tellshow_assets.corpus.story.blocks import Draft, tidy

MAX_PAGES = 20_000
_HYPHENS = "\x02\ufffe"  # PDFium's marks for a hyphen that ends a line
_LINE = re.compile(rf"[^\s\0{_HYPHENS}](?:[^\r\n{_HYPHENS}]*[^\s{_HYPHENS}])?[{_HYPHENS}]?")
_NOTE_MARK = re.compile(r"(?<=[^\d\s])\d{1,3}\b")
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f\ud800-\udfff]")


def read(raw: bytes, encoding: str | None) -> Draft:
    """`encoding` is not used: a PDF's fonts say what their letters are."""
    with closing(_open(raw)) as file:
        if len(file) > MAX_PAGES:
            raise UnreadableError(f"The PDF is too large: the limit is {MAX_PAGES:,} pages. Split it into books.")
        pages = list(_pages(file))
        title, author = (tidy(file.get_metadata_value(name)) for name in ("Title", "Author"))
    _check_text_layer(pages)
    draft = Draft(to_blocks(pages))
    if title and author:  # a title alone is mostly the name of the file that was printed
        draft.title, draft.author = title, author
    return draft


def _open(raw: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(raw)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise UnreadableError("The PDF is encrypted. Use a copy with no password or DRM.") from error
        raise


def _pages(file: pdfium.PdfDocument) -> Iterator[list[Line]]:
    characters = 0
    for page in file:
        with closing(page), closing(page.get_textpage()) as layer:
            characters += layer.count_chars()
            check_size(characters, MAX_TEXT_BYTES, "The text")
            # One character at a time, so that an index into the text is an index into the layer.
            text = "".join(chr(pdfium_c.FPDFText_GetUnicode(layer, i)) for i in range(layer.count_chars()))
            yield [_line(layer, match) for match in _LINE.finditer(text)]


def _line(layer: pdfium.PdfTextPage, match: re.Match[str]) -> Line:
    start, text = match.start(), match[0]
    # The middle of a line is neither a drop cap nor a note's mark.
    middle = start + len(text[: len(text) // 2 + 1].rstrip()) - 1
    _, bottom, _, top = layer.get_charbox(middle, loose=True)

    def without_raised(mark: re.Match[str]) -> str:
        _, mark_bottom, _, _ = layer.get_charbox(start + mark.start(), loose=True)
        return "" if mark_bottom > bottom + (top - bottom) / 5 else mark[0]

    text = _NOTE_MARK.sub(without_raised, text)
    return Line(
        text=_CONTROL.sub("", text[:-1] + "-" if text[-1] in _HYPHENS else text),
        left=layer.get_charbox(start, loose=True)[0],
        right=layer.get_charbox(match.end() - 1, loose=True)[2],
        bottom=bottom,
        size=top - bottom,
    )


def _check_text_layer(pages: list[list[Line]]) -> None:
    texts = ["".join(line.text for line in page) for page in pages]
    worded = sum(len(text) > 15 for text in texts)  # a scan may have a stamped page number
    if worded <= len(pages) / 4:
        raise UnreadableError("The PDF is scanned: it has no text layer. Run OCR on it (with OCRmyPDF, say).")
    if sum(sum(map(str.isalpha, text)) for text in texts) < sum(map(len, texts)) / 3:
        raise UnreadableError("The PDF's text layer is garbled. Run OCR on it (with OCRmyPDF, say).")
