"""HTML, as a file of its own and as the pages of an EPUB or a rendered Markdown file."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice

from lxml import etree

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.formats import text
from tellshow_assets.corpus.formats.files import decode
from tellshow_assets.corpus.formats.html_roles import role_of
from tellshow_assets.corpus.formats.markup import Element, natural_name, text_of, walk
from tellshow_assets.corpus.story import headings
from tellshow_assets.corpus.story.blocks import Block, Draft, tidy
from tellshow_assets.corpus.story.header import join_subtitle

_LINE_BREAK = "\u2028"  # stands for <br>, since a line end in the source means nothing
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-z][a-z0-9]*+)((?:\s[^<>]*?)?)/>", re.IGNORECASE)
_OTHER_CHARSET = re.compile(
    rb"<meta[^<>]{0,100}charset=[\"']?(windows-125[013-8]|iso-8859-(?:1\d|[2-9])|koi8-[ru]|shift_jis|gbk|big5)",
    re.IGNORECASE,
)


def read(raw: bytes, encoding: str | None) -> Draft:
    declared = _OTHER_CHARSET.search(raw[:2000])
    root = parse(decode(raw, declared[1].decode() if declared else encoding))
    draft = Draft([])
    draft.blocks = headings.guess((block, 0) for block in blocks(root, draft.left_out))
    draft.language = root.get("lang") or root.get("xml:lang")
    draft.author = natural_name(_meta(root, "dc.creator", "author") or "")
    draft.title = _meta(root, "dc.title")
    draft.likely_title = text_of(root.find("head/title"))
    return draft


def parse(source: str) -> Element:
    # An HTML parser reads XHTML's <title/> as the start of a title that never ends.
    source = _SELF_CLOSED.sub(r"<\1\2></\1>", source)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(source.encode() + b"<p></p>", parser)  # lxml refuses an empty page
    if parser.error_log.filter_from_fatals():
        raise UnreadableError("The HTML is too damaged to read to its end. Save it again from a browser.")
    return etree.Element("html") if root is None else root  # as when a comment is never closed


def blocks(root: Element, left_out: list[str]) -> list[Block]:
    """The page's headings and paragraphs. Three or more links in a row are a list of contents."""
    for line_break in root.iter("br"):
        line_break.text = _LINE_BREAK
    for image in root.iter("img"):  # it may be a decorated initial
        if len(letter := image.get("alt", "")) <= 2 and letter.isupper() and letter.isprintable():
            image.text = letter
    found: list[Block] = []
    linked = lru_cache(_linked_characters)  # an element may hold many blocks
    walked = walk(root, lambda element: role_of(element, left_out))
    for are_links, group in groupby(walked, lambda item: _is_link(item[0], linked(item[1]))):
        run = list(group)
        if not are_links or len(run) < 3:
            found += [part for block, holder in run for part in _paragraphs(block, holder) if part.text]
    return found


def _linked_characters(holder: Element) -> int:
    children = list(islice(holder, 20))  # one with more is a page, not a line
    links = [child for child in children if child.tag == "a" and child.get("href")]
    return sum(len(text_of(link)) for link in links) if len(children) < 20 else 0


def _is_link(block: Block, linked: int) -> bool:
    return bool(linked) and not block.level and len(block.text) <= 400 and linked > len(tidy(block.text)) / 2


def _paragraphs(block: Block, holder: Element) -> Iterator[Block]:
    """A block is one paragraph, unless it holds plain text laid out with line breaks."""
    if holder.tag == "pre":
        laid_out = join_subtitle(block.text.replace(_LINE_BREAK, "\n"))
    elif _LINE_BREAK in block.text and not block.level:
        laid_out = "\n".join(" ".join(line.split()) for line in block.text.split(_LINE_BREAK))
    else:
        yield Block(tidy(block.text), block.level)
        return
    if len(laid_out) > 3000:
        yield from (paragraph for paragraph, _ in text.paragraphs(laid_out))
    else:
        yield from (Block(tidy(part)) for part in re.split(r"\n[ \t]*\n", laid_out))


def _meta(root: Element, *names: str) -> str | None:
    found = {meta.get("name", "").lower(): meta.get("content", "") for meta in root.iter("meta")}
    return next((tidy(found[name]) for name in names if name in found), None)
