"""One small story, and builders that save it in each format."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from tellshow_assets.corpus.document import Document

MILL = (
    "The mill stood idle all that winter, and the miller went down to the weir each morning to look at the "
    "ice. He spoke to nobody on the way, and nobody in the village thought the worse of him for it."
)
ASKED = "“Will it hold?” asked his daughter, who had followed him with the lantern."
THAW = (
    "In March the river broke loose with a noise that woke the whole valley, and by noon the wheel was "
    "turning again as though it had never stopped. They carried the first sack up to the café together."
)
BREAD = "There was bread on every table that week, and the miller was heard to sing."
STORY = [("Chapter 1", [MILL, ASKED]), ("Chapter 2", [THAW, BREAD])]
LINES = [line for title, texts in STORY for line in (title, *texts)]
TEXT = "\n\n".join(LINES) + "\n"
PAGES = [f"<h2>{title}</h2>" + "".join(f"<p>{text}</p>" for text in texts) for title, texts in STORY]


def chapters(document: Document):
    return [(chapter.title, chapter.paragraphs) for chapter in document.chapters]


def paragraphs(document: Document):
    return [text for chapter in document.chapters for text in chapter.paragraphs]


def zipped(members):
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def epub(pages, *, metadata="", manifest="", guide="", files=None):
    """The pages are stored and listed backwards, so that only the spine gives their order."""
    numbers = range(len(pages))
    items = "".join(
        f'<item id="p{n}" href="page%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in reversed(numbers)
    )
    spine = "".join(f'<itemref idref="p{n}"/>' for n in numbers)
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/content.opf"/></container>',
        "book/content.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:opf="http://www.idpf.org/2007/opf"'
        f' xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>{metadata}</metadata>'
        f"<manifest>{items}{manifest}</manifest><spine>{spine}</spine><guide>{guide}</guide></package>",
    }
    for n in reversed(numbers):
        members[f"book/page {n}.xhtml"] = (
            f'<?xml version="1.0"?><html><head><title/></head><body>{pages[n]}</body></html>'
        )
    return zipped({name: content for name, content in (members | (files or {})).items() if content is not None})


def tei(body, *, header="", front="", back=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="T7"><teiHeader>{header}</teiHeader>'
        f"<text><front>{front}</front><body>{body}</body><back>{back}</back></text></TEI>"
    )


def pdf(pages, *, info="", trailer=""):
    """A PDF whose pages are lists of (x, y, size, text), set in Courier."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        stream = "\n".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, size, text in lines)
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 500 700]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    objects.append(f"<<{info}>>")
    trailer += f"/Info {len(objects)} 0 R"
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF"
    return (text + table + end).encode("cp1252")
