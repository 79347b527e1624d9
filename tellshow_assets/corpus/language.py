"""A book's language as an ISO 639-1 code: from what someone called it, or from its text."""

import re
from collections.abc import Iterator
from functools import cache

from babel import Locale, localedata
from babel.core import get_global

from tellshow_assets.corpus.document import Document
from tellshow_assets.sheets.sheet import name_key

SAMPLE_PARAGRAPHS = 30
SAMPLE_CHARACTERS = 4_000
NAMED_IN = ("en", "de", "fr", "es", "it", "pt", "nl")  # the languages in which every name is understood


def detect_language(document: Document) -> str:
    """The language of the text, judged from paragraphs spread over its middle half."""
    import py3langid  # loads a model, which most runs never need

    paragraphs = [paragraph for chapter in document.chapters for paragraph in chapter.paragraphs]
    quarter = len(paragraphs) // 4
    middle = paragraphs[quarter : len(paragraphs) - quarter]
    # Spread out, so that one letter or song in another language doesn't decide.
    chosen = middle[:: len(middle) // SAMPLE_PARAGRAPHS + 1]
    sample = " ".join(paragraph[: SAMPLE_CHARACTERS // len(chosen)] for paragraph in chosen)
    # The model also knows dialects, which have no two-letter code.
    return next(code for code, _ in py3langid.rank(sample) if len(code) == 2)


def language_code(text: str) -> str | None:
    """`de` for `German`, `Deutsch`, `ger`, `deu` or `de-AT`; None for what isn't one known language."""
    bare = re.sub(r"[-_][A-Za-z]{2,4}$|\([^()]*\)$", "", text.strip())  # without its region or script
    keys = name_key(text), name_key(bare)
    return next((table[key] for table in _tables() for key in keys if key in table), None)


def language_name(code: str) -> str:
    return str(Locale("en").languages.get(code, code))


def _tables() -> Iterator[dict[str, str]]:
    """Codes and names from Unicode's locale data, the likeliest first: loading them all takes a while."""
    yield _codes()
    yield from map(_names, NAMED_IN)
    yield _own_names()


@cache
def _codes() -> dict[str, str]:
    """The two-letter code for each code of two or three letters."""
    codes = {code: code for code in _names("en").values()}
    aliases = {alias: code for alias, code in get_global("language_aliases").items() if code in codes}
    # `na` is Nauruan, but in a table it means "not available".
    return {alias: code for alias, code in (aliases | codes).items() if alias != "na"}


@cache
def _names(locale: str) -> dict[str, str]:
    """The code for each language's name in one language."""
    return {name_key(name): str(code) for code, name in Locale(locale).languages.items() if len(str(code)) == 2}


@cache
def _own_names() -> dict[str, str]:
    """The code for what each language's speakers call it."""
    codes = filter(localedata.exists, _names("en").values())
    return {name_key(Locale(code).languages.get(code, code)): code for code in codes}
