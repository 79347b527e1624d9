"""Hiding names before a text is embedded, so that passages don't cluster by their cast."""

from collections.abc import Container

import regex

_CAPITALISED = regex.compile(r"\p{Lu}[\p{L}\p{M}]+")
_HIDDEN = regex.compile(r"\0(?:\.? \0)*")  # "Mr. John Knightley" is one person
_SOMEONE = {"de": "jemand", "fr": "quelqu'un", "es": "alguien", "it": "qualcuno"}


def mask(text: str, names: Container[str], language: str = "en") -> str:
    """`names` are in lower case."""
    hidden = _CAPITALISED.sub(lambda word: "\0" if word[0].lower() in names else word[0], text)
    return _HIDDEN.sub(_SOMEONE.get(language, "someone"), hidden)
