"""A declared language, as a name or a tag, turned into its ISO 639-1 code."""

import re

# Names as Project Gutenberg spells them, and the three-letter codes of library catalogues.
_NAMES = {
    "ca": "catalan cat",
    "cs": "czech ces cze",
    "da": "danish dan",
    "de": "german deutsch deu ger",
    "el": "greek ell gre",
    "en": "english eng",
    "eo": "esperanto epo",
    "es": "spanish español spa",
    "fi": "finnish fin",
    "fr": "french français fra fre",
    "hr": "croatian hrv",
    "hu": "hungarian hun",
    "it": "italian italiano ita",
    "ja": "japanese jpn",
    "la": "latin lat",
    "lt": "lithuanian lit",
    "nl": "dutch nld dut",
    "no": "norwegian nor",
    "pl": "polish pol",
    "pt": "portuguese por",
    "ro": "romanian ron rum",
    "ru": "russian rus",
    "sl": "slovenian slv",
    "sr": "serbian srp",
    "sv": "swedish swe",
    "tl": "tagalog tgl",
    "uk": "ukrainian ukr",
    "zh": "chinese zho chi",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}


def language_code(declared: str | None) -> str | None:
    """The code for "English", "en-GB" or "eng"; of several languages, the first."""
    first = re.split(r"[\W_]", (declared or "").strip().lower())[0]
    return first if len(first) == 2 and first.isascii() and first.isalpha() else _CODES.get(first)
