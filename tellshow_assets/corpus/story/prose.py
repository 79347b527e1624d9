"""Telling sentences from titles, lists and imprints by their looks."""

import re

_CLOSERS = " \t\"'”’»«“)]_*"
_QUOTES = ('"', "'", "“", "‘", "„", "«", "»", "—", "--")
_WORD = re.compile(r"[^\W\d_][\w'’]*")


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith((".", "!", "?", "…", ":", "—", "--", "。", "！", "？"))


def is_speech(text: str) -> bool:
    return text.startswith(_QUOTES) and (ends_sentence(text) or text.rstrip(_CLOSERS).endswith(","))


def is_title_like(text: str) -> bool:
    """In capitals, or with capitals on all but the small words."""
    words = _WORD.findall(text)
    if not words or not words[0][0].isupper():
        return False
    if text.isupper():
        return True
    longer = [word for word in words if len(word) > 4]
    if ends_sentence(text):  # "Anne did not." is a sentence
        return sum(word[0].isupper() for word in words) > len(words) / 2 and not any(map(str.islower, longer))
    return sum(map(str.islower, longer)) <= len(longer) / 4


def is_prose(text: str, min_words: int = 1) -> bool:
    """Running text: sentences whose words are mostly not capitalised."""
    words = text[:1000].split()
    if len(words) < min_words:
        return False
    lower = sum(not word[0].isupper() and word[0].isalpha() for word in words) / len(words)
    if len(words) >= 25:
        return lower >= 0.45
    return not text.isupper() and (is_speech(text) or (lower >= 0.45 and ends_sentence(text)))
