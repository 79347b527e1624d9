"""Lists of contents and of illustrations."""

import re

from tellshow_assets.corpus.document import word_count
from tellshow_assets.corpus.story.blocks import Block
from tellshow_assets.corpus.story.headings import is_numbered, label_of
from tellshow_assets.corpus.story.prose import is_prose
from tellshow_assets.corpus.story.sections import Section

_LIST_NAME = re.compile(
    r"(?:(?:table of )?contents|(?:list of )?illustrations)(?: (?:of|to) vol.{0,20})?|list of plates"
    r"|inhalt(?:sverzeichni(?:s|ß|ss))?|table des matières|sommaire",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\b(?:\d{1,3}\b|[IVXL]{2,}\b|Chapter\b)")
_SYNOPSIS_WORDS = 100  # the most that a list says of one chapter
_LIST_WORDS = 6000


def drop_contents(sections: list[Section]) -> list[Section]:
    """Without the lists. One begins at its heading and ends where the story begins or goes on."""
    last_use = {_key(section): index for index, section in enumerate(sections)}
    kept: list[Section] = []
    listing = False
    for index, section in enumerate(sections):
        listing = listing or any(_LIST_NAME.fullmatch(head.text.rstrip(".:")) for head in section.headings)
        if listing and _LIST_NAME.fullmatch(section.name):
            if story := _after_entries(section.paragraphs):
                kept.append(Section([], story))
                listing = False
        elif not listing or not _is_entry(section, recurs=last_use[_key(section)] > index):
            kept.append(Section(_without_list_name(section), section.paragraphs) if listing else section)
            listing = False
    return kept or sections


def _key(section: Section) -> str:
    return label_of(next((text for text in reversed(section.path) if is_numbered(text)), section.name))


def _without_list_name(section: Section) -> list[Block]:
    return [head for head in section.headings if not _LIST_NAME.fullmatch(head.text.rstrip(".:"))]


def _is_entry(section: Section, *, recurs: bool) -> bool:
    """Whether this is a line of the list that was taken for a heading, with the lines after it."""
    if recurs and section.words <= _SYNOPSIS_WORDS and section.numbered:
        return True
    return section.words <= _LIST_WORDS and not any(map(_is_story, section.paragraphs))


def _after_entries(paragraphs: list[str]) -> list[str]:
    """The story, where it follows the list with no heading of its own."""
    start = next((i for i, text in enumerate(paragraphs) if _is_story(text, min_words=25)), len(paragraphs))
    opening = start
    while opening and _is_story(paragraphs[opening - 1]):
        opening -= 1
    story = paragraphs[opening:]
    return story if sum(map(word_count, story)) >= 25 else []


def _is_story(text: str, min_words: int = 1) -> bool:
    words = word_count(text)
    if is_numbered(text) and words < 60:
        return False
    numbers = len(_NUMBER.findall(text))
    return is_prose(text, min_words) and (numbers < 4 or numbers < words / 25) and not text[-1].isdigit()
