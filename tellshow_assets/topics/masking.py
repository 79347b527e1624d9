"""Hiding names before a text is embedded, so that passages don't cluster by their cast."""

from collections.abc import Container

import regex

from tellshow_assets.topics.texts import CAPITALISED

_HIDDEN = regex.compile(r"\0(?:\.? \0)*")  # "Mr. John Knightley" is one person
_SOMEONE = {"de": "jemand", "fr": "quelqu'un", "es": "alguien", "it": "qualcuno"}


def mask(text: str, names: Container[str], language: str = "en") -> str:
    """`names` are in lower case."""
    hidden = CAPITALISED.sub(lambda word: "\0" if word[0].lower() in names else word[0], text)
    return _HIDDEN.sub(_SOMEONE.get(language, "someone"), hidden)
