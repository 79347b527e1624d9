"""Project Gutenberg's header, footer and licence, in any format, and the header's fields."""

import re
from dataclasses import replace

from tellshow_assets.corpus.formats.blocks import Block, Draft, count_words

_START = re.compile(
    r"\*{3} ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG(?:[^*]{0,400}\*{3,}|.{0,200}$)"
    r"|\*END\* ?THE SMALL PRINT.{0,100}?\*END\*|\*END THE SMALL PRINT.{0,100}?\*END\*",
    re.IGNORECASE,
)
_END = re.compile(
    r"\*{3} ?END OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"|(?:^\W{0,5}(?:The )?|(?-i:(?=End)))End of (?:the |this )?Project Gutenberg"
    r"|\*{3} ?START: FULL LICENSE|^THE FULL PROJECT GUTENBERG\S* LICENSE",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(r"\*START\*+ ?THE SMALL PRINT", re.IGNORECASE)
_NOTICE = re.compile(r"<<THIS ELECTRONIC VERSION|Project Gutenberg|gutenberg\.(?:org|net)", re.IGNORECASE)
_FIELD_NAMES = (
    "Title|Authors?|Language|Translator|Editor|Illustrator|Release Date|Posting Date|Last Updated|Credits"
    "|Character set encoding|Edition|Original publication|Most recently updated"
)
_FIELD = re.compile(rf"(?:^| )({_FIELD_NAMES}) ?: ", re.IGNORECASE)
_NUMBER = re.compile(r"\[E-?(?:Book|text) ?#(\d+)\]", re.IGNORECASE)
_BANNER = re.compile(
    r"Project Gutenberg(?:'s)? E-?(?:Book|text),? (?:of )?(.{1,200}?),? by ([^*#]{1,80})", re.I
)
_HEADER_WORDS = 3000  # the longest header, with its small print, has about 2,000


def strip(draft: Draft) -> Draft:
    """The draft without licence text, and with what its header says."""
    blocks = draft.blocks
    suspects = [index for index, block in enumerate(blocks) if _may_be_licence(block.text)]
    header, story = _cut(blocks, suspects) if suspects else ([], blocks)
    if not header:
        fields = next((i for i, block in enumerate(story) if not _FIELD.match(block.text)), len(story))
        header, story = story[:fields], story[fields:]
    found = _describe([block.text for block in header])
    return replace(
        draft,
        blocks=story,
        title=draft.title or found.get("title"),
        author=draft.author or found.get("author") or found.get("authors"),
        language=draft.language or found.get("language"),
        identifier=draft.identifier or found.get("identifier"),
    )


def _may_be_licence(text: str) -> bool:
    return "utenberg" in text or "UTENBERG" in text or "SMALL PRINT" in text or "FULL LICENSE" in text


def _cut(blocks: list[Block], suspects: list[int]) -> tuple[list[Block], list[Block]]:
    """The header and the story. A marker is obeyed only if what it cuts off could be a header or footer."""
    start, end = 0, len(blocks)
    story: list[Block | None] = list(blocks)
    total, seen, at = count_words(blocks), 0, 0
    for index in suspects:
        seen, at = seen + count_words(blocks[at:index]), index
        text = blocks[index].text
        if (marker := _START.search(text)) and seen <= _HEADER_WORDS and not (start and "SMALL" in marker[0]):
            start, text = index + 1, text[marker.end() :].strip()
        if (marker := _END.search(text)) and total - seen <= max(4000, total // 10) and seen:
            text, end = text[: marker.start()].strip(), index + 1
        story[index] = Block(text) if text and (len(text) > 1500 or not _NOTICE.search(text)) else None
        if end == index + 1:
            break
    return blocks[:start], [block for block in story[max(0, start - 1) : end] if block]


def _describe(header: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in header:
        if _FIELD.match(text):
            parts = _FIELD.split(text)
            for name, value in zip(parts[1::2], parts[2::2], strict=True):
                found.setdefault(name.lower(), value.strip())
        if number := _NUMBER.search(text):
            found.setdefault("identifier", number[1])
    if banner := _BANNER.search(" # ".join(header[:3])):  # the oldest headers have no fields
        found.setdefault("title", banner[1].strip('"'))
        found.setdefault("author", banner[2].strip())
    return found
