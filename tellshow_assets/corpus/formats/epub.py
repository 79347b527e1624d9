"""EPUB 2 and 3: the pages of the spine in order, and the package's metadata."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.formats import html
from tellshow_assets.corpus.formats.archive import open_archive
from tellshow_assets.corpus.formats.files import decode
from tellshow_assets.corpus.formats.markup import Element, natural_name, note_skipped, parse_xml, text_of
from tellshow_assets.corpus.story import headings
from tellshow_assets.corpus.story.blocks import Block, Draft

_GUTENBERG_NUMBER = re.compile(r"gutenberg\.org/(?:ebooks/)?(\d+)")
_GUIDE_PAGES = {"acknowledgements", "colophon", "copyright-page", "dedication", "loi", "title-page", "toc"}
_GUIDE_PARTS = {"bibliography", "foreword", "glossary", "index", "notes"}
_PAGE_CHARACTERS = 3000  # a longer "title page" has the first chapters in it too


def read(raw: bytes, encoding: str | None) -> Draft:
    """`encoding` is not used: an EPUB is always Unicode."""
    with open_archive(raw) as archive:
        base = parse_xml(archive.read("META-INF/container.xml")).xpath("string(.//rootfile/@full-path)")
        package = parse_xml(archive.read(base))
        draft = _described(package.find("metadata"))
        draft.blocks = headings.guess(_blocks(archive, package, base, draft.left_out))
    if not draft.blocks:
        raise UnreadableError("The EPUB has no text: its pages may be scans. Run OCR, or find another copy.")
    return draft


def _blocks(archive: ZipFile, package: Element, base: str, left_out: list[str]) -> Iterator[tuple[Block, int]]:
    """Every block, with a gap above the first of a page, since that may be an unmarked heading."""
    pages = _spine(package, base)
    _check_pages(archive, list(pages))
    labels = _labels(archive, package, base)
    guide = {_resolve(base, link.get("href", "")): link.get("type") for link in package.iter("reference")}
    for page, linear in pages.items():
        root = html.parse(decode(archive.read(page), None))
        kind = guide.get(page) if len(pages) > 1 else None
        if kind in _GUIDE_PARTS or (kind in _GUIDE_PAGES and len(text_of(root)) < _PAGE_CHARACTERS):
            note_skipped(left_out, guide[page], root)
            continue
        if not linear:
            note_skipped(left_out, "outside the reading order", root)
            continue
        blocks = _with_heading(html.blocks(root, left_out), labels.get(page))
        yield from ((block, int(index == 0)) for index, block in enumerate(blocks))


def _resolve(base: str, href: str) -> str:
    """The archive member that a link names. A link to a place within it keeps its #fragment."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(href)))


def _spine(package: Element, base: str) -> dict[str, bool]:
    """The pages in order, each with whether it is meant to be read in that order."""
    pages = {
        item.get("id"): _resolve(base, item.get("href"))
        for item in package.iter("item")
        if "html" in item.get("media-type", "html") and not _is_nav(item)
    }
    entries = [entry for entry in package.iter("itemref") if entry.get("idref") in pages]
    return {pages[entry.get("idref")]: entry.get("linear") != "no" for entry in entries}


def _check_pages(archive: ZipFile, pages: list[str]) -> None:
    members = set(archive.namelist())
    if "META-INF/encryption.xml" in members:  # a free book may list its fonts here
        listed = parse_xml(archive.read("META-INF/encryption.xml")).iter("CipherReference")
        if {unquote(reference.get("URI", "")) for reference in listed}.intersection(pages):
            raise UnreadableError("The EPUB is encrypted (DRM). Use a DRM-free copy.")
    if missing := [page for page in pages if page not in members]:
        raise UnreadableError(f"The EPUB is damaged: {missing[0]} is missing from it. Download it again.")


def _labels(archive: ZipFile, package: Element, base: str) -> dict[str, str]:
    """What the table of contents calls each page."""
    members = set(archive.namelist())
    items = {name: item for item in package.iter("item") if (name := _resolve(base, item.get("href", ""))) in members}
    tables = [name for name, item in items.items() if _is_nav(item)] + [name for name in items if name.endswith(".ncx")]
    if not tables:
        return {}
    name = tables[0]
    root = html.parse(decode(archive.read(name), None))  # as HTML, so that a flaw here doesn't cost the book
    if _is_nav(items[name]):
        return {_resolve(name, link.get("href")): text_of(link) for link in root.iterfind(".//nav[1]//a[@href]")}
    return {_resolve(name, target.get("src", "")): text_of(target.getprevious()) for target in root.iter("content")}


def _is_nav(item: Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _with_heading(blocks: list[Block], label: str | None) -> list[Block]:
    """A page that the contents list is a chapter, even if its heading is a picture or a styled paragraph."""
    if not label or not blocks or any(block.level or headings.is_labelled(block.text) for block in blocks[:3]):
        return blocks
    repeated = blocks[0].text.casefold() == label.casefold()
    return [Block(label, headings.CHAPTER), *blocks[repeated:]]


def _described(metadata: Element | None) -> Draft:
    if metadata is None:
        return Draft([])
    number = _GUTENBERG_NUMBER.search(" ".join(map(text_of, metadata.iter("identifier"))))
    return Draft(
        [],
        title=_known(text_of(metadata.find(".//title"))),
        author=_known(_author(metadata)),
        year=_first_published(metadata),
        language=text_of(metadata.find(".//language")),
        identifier=number[1] if number else None,
    )


def _known(value: str) -> str | None:
    return None if value.lower() in ("", "unknown", "untitled") else value


def _author(metadata: Element) -> str:
    roles = {meta.get("refines"): text_of(meta) for meta in metadata.iterfind("meta[@property='role']")}
    for creator in metadata.iter("creator"):
        if (_attribute(creator, "role") or roles.get(f"#{creator.get('id')}", "aut")) == "aut":
            return natural_name(text_of(creator))
    return ""


def _first_published(metadata: Element) -> int | None:
    """Only a date that says it is the original's: the others are the e-book's."""
    for date in metadata.iter("date"):
        if _attribute(date, "event") == "original-publication" and re.match(r"\d{4}", text_of(date)):
            return int(text_of(date)[:4])
    return None


def _attribute(element: Element, name: str) -> str | None:
    return element.get(f"{{http://www.idpf.org/2007/opf}}{name}") or element.get(name)
