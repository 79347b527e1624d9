"""What a quote may have read before someone added to it."""

import html
import re

FEWEST_WORDS = 4
FEWEST_LETTERS = 12
_TAIL = 150  # characters that an attribution may have

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_TAG = re.compile(r"</?(?:a|b|br|em|i|p|span|strong|u)\b[^<>]*>", re.IGNORECASE)
_INSERTION = re.compile(r"\[[^\[\]]{2,}\]")
_CITATION = re.compile(r"""\([^()]+\)\W*$|(?<=[.!?…"”])\s*[-–—―~]+\s*[A-Z][^.!?]{0,60}$""")
_AFTER_QUOTE = re.compile(r"""[.!?…"”]|\s[-–~]|[—―]|--""")
_IN_NAMES = {"a", "an", "and", "by", "ch", "chapter", "de", "from", "in", "of", "on", "p", "page", "the", "to", "von"}


def wordings(quote: str) -> list[str]:
    """The quote; without an attribution or what is left of a web page's markup; and without [insertions] too."""
    bare = _without_attribution(html.unescape(_TAG.sub(" ", quote)))
    return list(dict.fromkeys([quote, bare, _INSERTION.sub(" ", bare)]))


def is_too_short(quote: str) -> bool:
    words = _WORD.findall(quote[:_TAIL])
    return len(words) < FEWEST_WORDS or sum(map(len, words)) < FEWEST_LETTERS


def _without_attribution(quote: str) -> str:
    """An attribution is a last bracket; a few words after a stop and a dash; or only names after either."""
    tail = max(len(quote) - _TAIL, 1)
    if citation := _CITATION.search(quote, tail):
        quote = quote[: citation.start()]
    for mark in _AFTER_QUOTE.finditer(quote, tail):
        words = _WORD.findall(quote, mark.end())
        if words and all(word in _IN_NAMES or not word.islower() for word in words):
            return quote[: mark.start()]
    return quote
