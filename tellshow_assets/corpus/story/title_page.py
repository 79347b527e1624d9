"""What stands before the story: title, byline, imprint, dedication and motto."""

import re

from tellshow_assets.corpus.story.prose import ends_sentence, is_prose, is_speech, is_title_like
from tellshow_assets.corpus.story.sections import Section

_BYLINE = re.compile(r"(?:(?:written|translated|edited|illustrated)\b.{0,40})?\bby\b|von |author of\b", re.I)
_IMPRINT = re.compile(
    r"copyright|©|all rights reserved|alle rechte|first published|printed (?:in|by|for)|act of congress"
    r"|\bISBN\b|\bpublishers?\b|\b(?:first|second|third|this|new) edition|\be-?(?:text|book)\b"
    r"|electronic (?:book|edition|text)|\b(?:this|original) file\b|is a work of fiction",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\W?(?:To|TO|For|FOR|Für|À)\b|IN MEMORY|In [Mm]emory")
_DEVOTION = re.compile(r"\b(?:memory|friend|wife|husband|mother|father|admiration|grat|affection|love)", re.I)
_NARRATES = re.compile(r"\b(?:was|were|had|said|seemed|would|could|did)\b")
_DEDICATES = re.compile(
    r"\b(?:is|are|ly) (?:dedicated|inscribed)\b|\bI (?:dedicate|inscribe)\b|\bgewidmet\b", re.IGNORECASE
)
_SOURCE = re.compile(r"(?:[.!?”’\"'] ?(?:--|—) ?|[.!?][”\"] )([A-Z][^!?”\"]{0,60})$")  # "... bloom." --Keats
_OPENING = re.compile(r"prolog|prelude|preface|introduct|foreword|vorwort|vorrede|einleitung", re.IGNORECASE)
_PAGE_WORDS = 250  # a longer section is more than a title page
_LINE_WORDS = 70  # and a longer paragraph is more than a line of one


def drop_title_page(sections: list[Section], title: str | None, author: str | None) -> list[Section]:
    """The sections from the story's first on. Any sentence that may be the story's is kept."""
    names = {_key(name) for name in (title, author) if name}
    for index, section in enumerate(sections):
        small = index < len(sections) - 1 and section.words <= _PAGE_WORDS
        rest = _without_title_page(section, names, small=small)
        if _has_sentences(rest) or (rest.paragraphs and not small):
            return [rest, *sections[index + 1 :]]
    return []


def _without_title_page(section: Section, names: set[str], *, small: bool) -> Section:
    section = Section([head for head in section.headings if not _is_credit(head.text, names)], section.paragraphs)
    if section.numbered or _OPENING.search(section.name):
        return section
    if small and _ADDRESS.match(section.name) and (section.words < 60 or section.name.lower() == "to"):
        return Section()  # a dedication whose first line was taken for a heading
    return Section(section.headings, section.paragraphs[_story_start(section.paragraphs, names, small=small) :])


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _has_sentences(section: Section) -> bool:
    return any(map(is_prose, section.paragraphs)) or is_prose(" ".join(section.paragraphs), min_words=25)


def _story_start(paragraphs: list[str], names: set[str], *, small: bool) -> int:
    """The index after the last line that surely belongs to a title page."""
    start = 0
    for index, text in enumerate(paragraphs[:100]):
        if text.count(" ") > _LINE_WORDS:
            break
        credit = _is_credit(text, names) or (index and paragraphs[index - 1].lower() == "by")
        if not credit and not small and is_prose(text) and not _is_dedication(text):
            break
        dedication = (small or start) and _is_dedication(text)
        if credit or dedication or _is_imprint(text) or (small and _ends_motto(paragraphs, index)):
            start = index + 1
    return start


def _is_credit(text: str, names: set[str]) -> bool:
    """The book's title, its author's name, or a byline."""
    if len(text) > 200:
        return False
    byline = _BYLINE.match(text)
    rest = text[byline.end() :].strip() if byline else ""
    return _key(text) in names or bool(byline and (not rest or is_title_like(rest)))


def _is_imprint(text: str) -> bool:
    return bool(_IMPRINT.search(text)) and not is_speech(text)


def _is_dedication(text: str) -> bool:
    if _DEDICATES.search(text):
        return True
    if not _ADDRESS.match(text) or _NARRATES.search(text):  # "To Anna, the house seemed small."
        return False
    return not ends_sentence(text) or is_title_like(text.partition(",")[0]) or bool(_DEVOTION.search(text))


def _ends_motto(paragraphs: list[str], index: int) -> bool:
    """Whether this paragraph names the source of a quotation."""
    text, above = paragraphs[index], paragraphs[:index]
    if source := _SOURCE.search(text):
        return is_title_like(source[1])
    if len(text) > 60 or not above or not is_title_like(text):
        return False
    if any(line.endswith(",") and len(line) < 40 for line in above):  # a letter, and this is its signature
        return False
    return (
        text.startswith(("--", "—"))
        or (index == len(paragraphs) - 1 and not ends_sentence(text))
        or (is_speech(above[-1]) and not is_speech(text))
    )
