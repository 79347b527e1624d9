"""Mending words that a typesetter broke across lines, and keeping the hyphen of a true compound."""

import re

from tellshow_assets.corpus.story.blocks import Block, plain_letters, tidy

_HYPHEN = re.compile(r"-(?<=[^\W\d_]-)[ \t]*\n[ \t]*(?=[^\W\d_])")
_BROKEN = re.compile(r"(?<![^\W\d_])([^\W\d_]++)-[ \t]*\n[ \t]*(?=([^\W\d_]+))")
_HALVES = re.compile(r"(?<![^\W\d_])[^\W\d_]++-[ \t]*\n[ \t]*[^\W\d_]+")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SURE_BREAK = re.compile(r"[¬\u00ad][ \t]*\n[ \t]*")  # marks that are never part of a word
_CONJUNCTIONS = {"and", "und", "oder"}  # "Haus- und Hofmeister"
_FIRST_PARTS = {"well", "self", "half", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty"}
_BETWEEN_BLOCKS = "\0"


def mend_wrapped(text: str) -> str:
    """Mend plain text, which is seldom hyphenated, and so seldom worth the counting of its words."""
    if sum(1 for _ in _HYPHEN.finditer(text)) < text.count("\n") / 200:
        return _HYPHEN.sub("-", text)  # lines were broken only at a compound's own hyphen
    return _mend(text)


def mend_blocks(blocks: list[Block]) -> list[Block]:
    """Tidy blocks whose text still has the printed page's line ends in it."""
    texts = _mend(_BETWEEN_BLOCKS.join(block.text for block in blocks)).split(_BETWEEN_BLOCKS)
    return [Block(tidy(text), block.level) for text, block in zip(texts, blocks, strict=False)]


def join_sure_breaks(text: str) -> str:
    return _SURE_BREAK.sub("", text) if "¬" in text or "\u00ad" in text else text


def _mend(text: str) -> str:
    """Join each broken word, with or without its hyphen. The text itself is the dictionary."""
    text = plain_letters(join_sure_breaks(text))
    if not _HYPHEN.search(text):
        return text
    words = set(_WORD.findall(_HALVES.sub(" ", text).lower()))
    parts = {part for word in words if "-" in word for part in word.split("-")}
    pairs = [(left.lower(), right.lower()) for left, right in _BROKEN.findall(text)]
    # In a book that was set without hyphenation, lines break only inside compounds, so few halves make words.
    unhyphenated = len(pairs) >= 5 and sum(left + right in words for left, right in pairs) < len(pairs) / 5
    return _BROKEN.sub(lambda at: at[1] + _joint(at[1], at[2], words, parts, unhyphenated=unhyphenated), text)


def _joint(left: str, right: str, words: set[str], parts: set[str], *, unhyphenated: bool) -> str:
    """What goes between the two halves. `parts` are the words that the book uses in compounds."""
    first, second = left.lower(), right.lower()
    if first + second in words:
        return ""
    if f"{first}-{second}" in words or (right[0].isupper() and not left.isupper()):
        return "-"
    if right in _CONJUNCTIONS:
        return "- "
    compound = all(len(half) > 2 and (half in words or half in parts) for half in (first, second))
    if unhyphenated or first in _FIRST_PARTS or (compound and (first in parts or second in parts)):
        return "-"
    return ""
