"""Mending words that a typesetter broke across lines, and keeping the hyphen of a true compound."""

import re

_BREAK = re.compile(r"-(?<=[^\W\d_]-)[ \t]*\n[ \t]*(?=([^\W\d_]+))")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_CONJUNCTIONS = {"and", "or", "und", "oder"}  # "Haus- und Hofmeister"


def mend_line_ends(text: str) -> str:
    """Join each word that is hyphenated at the end of a line. The text itself is the dictionary."""
    breaks = sum(1 for _ in _BREAK.finditer(text))
    if not breaks:
        return text
    if breaks < text.count("\n") / 200:  # so few that lines were only ever broken at a compound's own hyphen
        return _BREAK.sub("-", text)
    words = set(_WORD.findall(_UNBROKEN.sub(" ", text).lower()))
    return _BREAK.sub(lambda match: _joint(match, words), text)


_UNBROKEN = re.compile(r"\b[^\W\d_]{1,40}-[ \t]*\n[ \t]*[^\W\d_]+")


def _joint(match: re.Match[str], words: set[str]) -> str:
    """What goes between the two halves."""
    last = _LAST_WORD.search(match.string[max(0, match.start() - 40) : match.start()])
    left, right = last[0] if last else "", match[1]
    if (left + right).lower() in words:
        return ""
    if f"{left}-{right}".lower() in words or (right[0].isupper() and not left.isupper()):
        return "-"
    if right in _CONJUNCTIONS and left.lower() in words:
        return "- "
    both_are_words = all(len(half) > 2 and half.lower() in words for half in (left, right))
    return "-" if both_are_words else ""
