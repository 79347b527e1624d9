"""The word lists in words/, and spaCy's stop words."""

from functools import cache
from pathlib import Path


@cache
def word_list(name: str) -> frozenset[str]:
    path = Path(__file__).with_name("words") / f"{name}.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@cache
def stop_words(language: str) -> frozenset[str]:
    from spacy.util import get_lang_class

    try:
        own = get_lang_class(language).Defaults.stop_words
    except ImportError:  # a language that spaCy doesn't know
        own = set()
    return word_list(f"stop_{language}") | own


@cache
def boilerplate(language: str) -> frozenset[str]:
    """Each listed word with its regular endings. Forms that aren't words do no harm."""
    return frozenset(
        form
        for word in word_list(f"boilerplate_{language}")
        for stem in (word.removesuffix("e"), word + word[-1])
        for form in (
            word,
            f"{word}s",
            f"{stem}es",
            f"{stem}ed",
            f"{stem}ing",
            f"{word[:-1]}ies",
            f"{word[:-1]}ied",
        )
    )
