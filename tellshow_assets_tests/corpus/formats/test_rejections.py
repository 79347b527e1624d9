"""Files that can't be read are refused with the cause and the remedy."""

import subprocess
import sys

import pytest

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.formats import SUFFIXES, archive, files, read_book

from .books import MILL, PAGES, TEXT, epub, paragraphs, pdf, tei, zipped
from .test_gutenberg import END, START, TERMS

DRM = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/page%200.xhtml"/></encryption>'}
PASSWORD = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
REFUSED = {
    "blank": (".txt", " \n\n", "no story"),
    "licence only": (".txt", TERMS + START + END + TERMS, "no story"),
    "binary": (".txt", bytes(range(256)) * 8, "not text"),
    "misnamed": (".txt", pdf([[]]), "another name"),
    "unsupported": (".mobi", TEXT, "is not read.*epub"),
    "blank page": (".html", "<!-- nothing -->", "no story"),
    "endless nesting": (".html", "<div>Ice." * 3000, "too damaged"),
    "cut-off epub": (".epub", epub(PAGES)[:300], "damaged"),
    "epub with a page missing": (".epub", epub(PAGES, files={"book/page 1.xhtml": None}), "missing"),
    "epub with DRM": (".epub", epub(PAGES, files=DRM), "DRM"),
    "scanned epub": (".epub", epub(['<img src="1.png"/>']), "OCR"),
    "cut-off xml": (".xml", tei(f"<p>{MILL}"), "damaged"),
    "other xml": (".xml", "<catalogue/>", "not one TEI"),
    "other zip": (".docx", zipped({"a.txt": TEXT}), "damaged"),
    "encrypted docx": (".docx", b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "damaged pdf": (".pdf", b"%PDF-1.4 and no more", "damaged"),
    "encrypted pdf": (".pdf", pdf([[]], trailer=PASSWORD), "encrypted"),
    "scanned pdf": (".pdf", pdf([[], [(240, 40, 10, "2")]]), "scanned.*OCR"),
    "garbled pdf": (".pdf", pdf([[(50, 600, 10, "#$% &'* +,- ./0 123 456")]]), "garbled"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused(read, case):
    suffix, content, message = REFUSED[case]
    with pytest.raises(UnreadableError, match=message):
        read(content, suffix)


@pytest.mark.parametrize("suffix", sorted(SUFFIXES))
def test_an_empty_file(read, suffix):
    with pytest.raises(UnreadableError, match="empty"):
        read(b"", suffix.upper())


@pytest.mark.parametrize("encoding", ["ascii", "no-such-encoding"])
def test_a_wrong_encoding(read, encoding):
    with pytest.raises(UnreadableError, match="correct `encoding`"):
        read(f"{TEXT} Café.".encode("cp1252", "ignore"), encoding=encoding)


def test_a_missing_file(tmp_path):
    with pytest.raises(UnreadableError, match="not a file"):
        read_book(tmp_path / "gone.txt")


@pytest.mark.parametrize(
    ("module", "limit", "suffix"),
    [
        (files, "MAX_FILE_BYTES", ".pdf"),
        (files, "MAX_TEXT_BYTES", ".txt"),
        (archive, "MAX_FILE_BYTES", ".docx"),
        (archive, "MAX_TEXT_BYTES", ".epub"),
    ],
)
def test_size_limits(read, monkeypatch, module, limit, suffix):
    monkeypatch.setattr(module, limit, 5000)
    with pytest.raises(UnreadableError, match="too large"):
        read(zipped({"page.xml": TEXT * 20}) if module is archive else TEXT * 20, suffix)


@pytest.mark.parametrize("doctype", ['[<!ENTITY word SYSTEM "{folder}/word.txt">]', 'SYSTEM "{folder}/words.dtd"'])
def test_xml_loads_nothing_from_outside(read, tmp_path, doctype):
    (tmp_path / "word.txt").write_text("outside")
    (tmp_path / "words.dtd").write_text('<!ENTITY word "outside">')
    text = f"<!DOCTYPE TEI {doctype.format(folder=tmp_path.as_uri())}>" + tei("<p>It was &word; now.</p>")
    with pytest.raises(UnreadableError, match="outside the file"):
        read(text, ".xml")


def test_xml_expands_its_own_entities_but_not_without_end(read):
    entities = '<!ENTITY e0 "cold">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f"<!DOCTYPE TEI [{entities}]>"
    assert paragraphs(read(doctype + tei("<p>It was &e0;.</p>"), ".xml")) == ["It was cold."]
    with pytest.raises(UnreadableError):
        read(doctype + tei("<p>It was &e9;.</p>"), ".xml")


def test_no_formats_library_loads_at_import():
    code = "import sys, tellshow_assets.corpus.formats; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"lxml", "docx", "pypdfium2", "markdown_it"} & set(loaded.split())
