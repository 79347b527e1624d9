"""Which HTML elements are story, by their tag, their EPUB or ARIA type, and their class."""

import re

from tellshow_assets.corpus.formats.markup import Element, Role, note_skipped, text_of

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    "address", "article", "blockquote", "body", "center", "dd", "div", "dl", "dt", "footer", "header", "hgroup",
    "hr", "li", "main", "ol", "p", "pre", "section", "table", "tr", "ul",
}  # fmt: skip
_NEVER_TEXT = {
    "aside", "button", "figcaption", "head", "nav", "noscript", "rp", "rt", "script", "select", "style", "svg",
    "template", "textarea", "title",
}  # fmt: skip
_APPARATUS_TYPES = {
    "acknowledgments", "afterword", "bibliography", "colophon", "copyright-page", "cover", "dedication", "endnote",
    "endnotes", "footnote", "footnotes", "foreword", "glossary", "halftitlepage", "imprint", "index",
    "introduction", "landmarks", "loi", "navigation", "noteref", "pagebreak", "rearnote", "rearnotes", "titlepage",
    "toc",
}  # fmt: skip
_APPARATUS_CLASSES = {
    "caption", "dedication", "endnote", "endnotes", "figcenter", "figleft", "figright", "fnanchor", "footnote",
    "footnote-ref", "footnotes", "mw-editsection", "noprint", "pageno", "pagenum", "pagenumber", "pb", "sidenote",
    "titlepage", "tnote", "toc", "transnote", "ws-noexport",
}  # fmt: skip
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[*†‡]+)[\])]?")
_HIDDEN = re.compile(r"display: ?none")


def role_of(element: Element, left_out: list[str]) -> Role | int:
    tag = element.tag
    if tag in _NEVER_TEXT or _is_furniture(element) or _is_note_mark(element):
        return Role.SKIP
    if element.attrib and (kind := _apparatus(element)):
        note_skipped(left_out, kind, element)
        return Role.SKIP
    if tag in ("td", "th"):
        return Role.SPACED
    return _HEADINGS.get(tag) or (Role.BLOCK if tag in _BLOCKS else Role.INLINE)


def _is_furniture(element: Element) -> bool:
    """A web site's own header and footer, and whatever a browser wouldn't show."""
    if element.tag in ("header", "footer") and element.getparent().tag == "body":
        return element.tag == "footer" or element.find("h2") is None
    return element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style", "")))


def _is_note_mark(element: Element) -> bool:
    if element.tag != "a" or "#" not in element.get("href", "") or not _NOTE_MARK.fullmatch(text_of(element)):
        return False
    parent = element.getparent()
    return parent.tag not in _HEADINGS or bool((parent.text or "").strip())  # else it is the chapter's number


def _apparatus(element: Element) -> str | None:
    types = f"{element.get('epub:type', '')} {element.get('role', '').replace('doc-', '')}".split()
    if kinds := _APPARATUS_TYPES.intersection(types):
        in_story = any("bodymatter" in outer.get("epub:type", "") for outer in element.iterancestors("body"))
        return None if kinds == {"introduction"} and (in_story or "bodymatter" in types) else min(kinds)
    if kinds := _APPARATUS_CLASSES.intersection(element.get("class", "").lower().split()):
        # An element that was never closed holds the chapters after it.
        return min(kinds) if len(element.findall(".//h2")) < 2 else None
    return None
