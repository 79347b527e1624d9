"""Project Gutenberg's header, footer and licence, in any format."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tellshow_assets.corpus.story import header
from tellshow_assets.corpus.story.blocks import Block, Draft, count_words

# Licence text ends at a marker that opens the story, and begins at one that closes it.
_MARKER = re.compile(
    r"(?P<opens>\*{3} ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"(?:[^*]{0,400}\*{3,}|.{0,200}$)"
    r"|\*END[* ]{1,2}THE SMALL PRINT(?:.{0,100}?\*END\*|.{0,100}$))"
    r"|\*{3} ?END OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"|(?:^\W{0,5}(?:The )?|(?-i:(?=End)))Ende? (?:of|dieses) (?:the |this )?Proje[ck]t Gutenberg"
    r"|\*{3} ?START: FULL LICENSE|^THE FULL PROJECT GUTENBERG\S{0,4} LICENSE"
    r"|(?P<small_print>\*{1,3}START\*{1,2} ?THE SMALL PRINT)",
    re.IGNORECASE,
)
_GUTENBERG = re.compile(r"Project Gutenberg|gutenberg\.(?:org|net)", re.IGNORECASE)
_LEGAL = re.compile(
    r"e-?text|\be-?book|copyright|licen[cs]e|trademark|electronic|small print|public domain|warrant(?:y|ies)"
    r"|donat(?:e|ion)|refund|disclaim|indemni|royalt(?:y|ies)|\*{3}$",
    re.IGNORECASE,
)
_PLAIN_WORDS = 700  # no header or licence has more, in paragraphs without a legal term


def strip(draft: Draft) -> Draft:
    """The draft without licence text, and with what its header says."""
    runs = list(_runs(draft.blocks))
    story_words = sum(count_words(run) for is_licence, run in runs if not is_licence)
    story: list[Block] = []
    for is_licence, run in runs:
        story += _story_within(run, story_words) if is_licence else run
    story = [block for block in story if not _is_notice(block.text, marked=len(runs) > 1)]
    fields, story = header.split(story)
    found = header.describe(runs[0][1] if runs[0][0] else fields)
    return replace(
        draft,
        blocks=story,
        title=draft.title or found.get("title") or draft.likely_title,
        author=draft.author or found.get("author"),
        language=draft.language or found.get("language"),
        identifier=draft.identifier or found.get("identifier"),
    )


def _runs(blocks: list[Block]) -> Iterator[tuple[bool, list[Block]]]:
    """The blocks between markers, each run with whether the markers make it licence text."""
    run: list[Block] = []
    in_licence: bool | None = None  # unknown until the first marker
    for block in blocks:
        text, position = block.text, 0
        if in_licence is False and not run and len(text) < 200 and text.endswith("***") and text[0] != "*":
            continue  # the marker's second line
        if "utenberg" in text or "UTENBERG" in text or "SMALL PRINT" in text or "FULL LICENSE" in text:
            for marker in _MARKER.finditer(text):
                run += _piece(text[position : marker.start()])
                yield bool(marker.lastgroup) if in_licence is None else in_licence, run
                in_licence = not marker["opens"]
                run, position = [], marker.start() if in_licence else marker.end()
        run += _piece(text[position:]) if position else [block]
    yield bool(in_licence), run


def _piece(text: str) -> list[Block]:
    return [Block(text.strip())] if text.strip() else []


def _story_within(licence: list[Block], story_words: int) -> list[Block]:
    """Nothing, unless a misplaced marker would cut off most of the book, or more than any licence holds."""
    plain = [block for block in licence if not (_GUTENBERG.search(block.text) or _LEGAL.search(block.text))]
    words = count_words(plain)
    mostly_plain = words > 100 and words > 0.8 * count_words(licence)
    return plain if words > _PLAIN_WORDS or (mostly_plain and words > story_words) else []


def _is_notice(text: str, *, marked: bool) -> bool:
    """Whether a paragraph among the story's own is Project Gutenberg's."""
    if ("utenberg" not in text and "UTENBERG" not in text) or len(text) > 1500:
        return False
    return bool(_GUTENBERG.search(text) and (marked or _LEGAL.search(text)))
