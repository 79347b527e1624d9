"""Markdown: rendered to HTML and read as that, with the title and author of its YAML header."""

import re

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from tellshow_assets.corpus.formats import html
from tellshow_assets.corpus.formats.files import decode
from tellshow_assets.corpus.story import headings
from tellshow_assets.corpus.story.blocks import Block, Draft, tidy

_FIELD = re.compile(r"^(title|author|lang)(?:uage)?:(?:[ \t]*\n *-)?(.*)$", re.IGNORECASE | re.MULTILINE)
_ANCHOR = re.compile(r"\{[#.][^{}]*\}$")  # Pandoc's, after a heading


def read(raw: bytes, encoding: str | None) -> Draft:
    markdown = MarkdownIt().enable(["table", "strikethrough"]).use(front_matter_plugin).use(footnote_plugin)
    state: dict[str, object] = {}
    tokens = markdown.parse(decode(raw, encoding).lstrip("\n"), state)
    header = tokens[0].content if tokens and tokens[0].type == "front_matter" else ""
    fields = {name.lower(): tidy(value).strip("\"'[]") for name, value in _FIELD.findall(header)}
    draft = Draft([], title=fields.get("title"), author=fields.get("author"), language=fields.get("lang"))
    blocks = html.blocks(html.parse(markdown.renderer.render(tokens, markdown.options, state)), draft.left_out)
    blocks = [Block(_ANCHOR.sub("", block.text).rstrip(), block.level) if block.level else block for block in blocks]
    top = [block for block in blocks if block.level == 1]
    if len(top) == 1 and top[0] is blocks[0] and not headings.is_numbered(top[0].text):
        draft.likely_title = top[0].text
    draft.blocks = headings.guess((block, 0) for block in blocks if block.text)
    return draft
