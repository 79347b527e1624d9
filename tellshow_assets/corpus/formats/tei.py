"""TEI, as ELTeC and the Deutsches Textarchiv (DTA) write it."""

import re

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.formats.files import MAX_TEXT_BYTES, check_size
from tellshow_assets.corpus.formats.hyphens import mend_blocks
from tellshow_assets.corpus.formats.markup import Element, Role, natural_name, note_skipped, parse_xml, text_of, walk
from tellshow_assets.corpus.story.blocks import Block, Draft

_XML = "{http://www.w3.org/XML/1998/namespace}"
_DIVISIONS = {"div", *(f"div{depth}" for depth in range(1, 8))}
_BLOCKS = _DIVISIONS | {
    "ab", "back", "body", "closer", "epigraph", "front", "item", "label", "lg", "opener", "p", "row", "sp", "text",
}  # fmt: skip
_SPACED = {"cell", "dateline", "l", "salute", "signed", "speaker", "stage"}
_NEVER_TEXT = {
    "argument", "byline", "castList", "del", "docAuthor", "docImprint", "docTitle", "facsimile", "figure", "fw",
    "gap", "note", "rdg", "standOff", "teiHeader", "titlePage", "trailer",
}  # fmt: skip
_APPARATUS = {
    "advertisement", "bibliography", "colophon", "contents", "copyright", "corrigenda", "dedication", "editorial",
    "frontispiece", "imprimatur", "imprint", "index", "notes", "titlepage", "toc",
}  # fmt: skip
_APPARATUS_OUTSIDE_BODY = {"afterword", "appendix", "foreword", "introduction", "postface"}
_AS_PRINTED = {"abbr": "expan", "orig": "reg", "sic": "corr"}  # in a <choice>, each gives way to the other
_LINE_END = re.compile(r"\n\s+")
_FIRST_EDITION = (
    ".//sourceDesc//*[@type='firstEdition']//date | .//date[@type='firstPublication']"
    " | .//sourceDesc/biblFull[editionStmt/edition/@n='1']//date[@type='publication']"
)


def read(raw: bytes, encoding: str | None) -> Draft:
    """`encoding` is not used: XML declares its own."""
    check_size(len(raw), MAX_TEXT_BYTES, "The text")
    root = parse_xml(raw)
    if root.tag not in ("TEI", "TEI.2") or root.find("text") is None:
        raise UnreadableError("The XML is not one TEI text. Save the book as TEI, HTML or plain text.")
    draft = _described(root)
    _mark_boundaries(root)
    found = walk(root, lambda element: _role(element, draft.left_out))
    draft.blocks = mend_blocks([Block(_LINE_END.sub("\n", block.text), block.level) for block, _ in found])
    return draft


def _mark_boundaries(root: Element) -> None:
    """Put into the text what the markup only implies: line ends, one of two readings, and each chapter's start."""
    for element in root.iter("lb", "pb", "cb"):
        if element.get("break") == "no":
            _join_across(element)
        elif element.tag == "lb" or _text_before(element).endswith(("-", "¬")):
            element.text = "\n"
    for choice in root.iter("choice"):  # the space between the readings is the file's indentation
        choice.text, readings = None, {reading.tag for reading in choice}
        for reading in choice:
            reading.tail = None
            if _AS_PRINTED.get(reading.tag) in readings:
                reading.clear()
    for division in list(root.iter(*_DIVISIONS)):
        if division.find("head") is None and division.get("type") in ("chapter", "letter", "liminal"):
            division.insert(0, division.makeelement("head"))


def _text_before(element: Element) -> str:
    previous = element.getprevious()
    return (element.getparent().text if previous is None else previous.tail) or ""


def _join_across(line_break: Element) -> None:
    before = _text_before(line_break).rstrip().rstrip("-¬")
    if (previous := line_break.getprevious()) is None:
        line_break.getparent().text = before
    else:
        previous.tail = before
    line_break.tail = (line_break.tail or "").lstrip()


def _role(element: Element, left_out: list[str]) -> Role | int:
    tag, parent = element.tag, element.getparent()
    if tag in _NEVER_TEXT:
        return Role.SKIP
    if tag in _DIVISIONS and _is_apparatus(element):
        note_skipped(left_out, element.get("type", "an editor's"), element)
        return Role.SKIP
    if tag == "head" and (parent.tag in _DIVISIONS or parent.tag == "body"):
        # A second heading is the first one's subtitle.
        previous = element.getprevious()
        depth = 1 + sum(1 for _ in element.iterancestors(*_DIVISIONS))
        return 2 * depth + (previous is not None and previous.tag == "head")
    if tag in _SPACED:
        return Role.SPACED
    return Role.BLOCK if tag in _BLOCKS or tag == "head" else Role.INLINE


def _is_apparatus(division: Element) -> bool:
    kind = division.get("type", "").lower()
    if division.getparent().tag in ("front", "back"):
        return kind in _APPARATUS or kind in _APPARATUS_OUTSIDE_BODY or "editor" in division.get("resp", "")
    return kind in _APPARATUS


def _described(root: Element) -> Draft:
    language = root.find("teiHeader//langUsage/language")
    return Draft(
        [],
        title=re.sub(r" ?[:(][^:(]*ELTeC.*", "", text_of(root.find("teiHeader//titleStmt/title"))),
        author=_author(root.find("teiHeader//titleStmt/author")),
        year=_year(root),
        language=root.get(f"{_XML}lang") or (None if language is None else language.get("ident")),
        identifier=root.get(f"{_XML}id"),
    )


def _author(author: Element | None) -> str:
    if author is not None and author.find(".//surname") is not None:
        return f"{text_of(author.find('.//forename'))} {text_of(author.find('.//surname'))}".strip()
    return natural_name(text_of(author))


def _year(root: Element) -> int | None:
    dates = [date for header in root.iterfind("teiHeader") for date in header.xpath(_FIRST_EDITION)]
    years = [re.search(r"\b\d{4}\b", f"{date.get('when', '')} {text_of(date)}") for date in dates]
    return min((int(year[0]) for year in years if year), default=None)
