"""Reading a book's file, whatever its format.

Each format's module has a `read` that gives the file's blocks; the package `story` makes the Document of them.
"""

import inspect
import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.document import Document
from tellshow_assets.corpus.formats.files import load
from tellshow_assets.corpus.story.assemble import assemble
from tellshow_assets.corpus.story.blocks import Draft

# Our modules are named rather than imported, so that a format's library loads only when it is needed.
_READERS: dict[str, str | Callable[[bytes], str]] = {
    ".docx": "word",
    ".epub": "epub",
    ".htm": "html",
    ".html": "html",
    ".markdown": "markdown",
    ".md": "markdown",
    ".pdf": "pdf",
    ".tei": "tei",
    ".txt": "text",
    ".xhtml": "html",
    ".xml": "tei",
}
SUFFIXES = _READERS.keys()


def register_format(suffix: str, read: Callable[[bytes], str]) -> None:
    """Read files that end in `suffix` with a function from their bytes to plain text, even in place of our reader.

    Paragraphs, chapters and front matter are then found as in a .txt file. A file on which `read` raises is rejected.
    """
    if not re.fullmatch(r"\.?[\w-]+", suffix):
        raise ValueError(f"{suffix!r} is not a suffix. Give only the last part of the files' names, such as '.fb2'.")
    if not (inspect.isfunction(read) or inspect.ismethod(read)):  # or we couldn't tell when its code has changed
        raise TypeError("`read` must be a function written in Python. Wrap it in one.")
    _READERS["." + suffix.lower().removeprefix(".")] = read


def registered_code() -> dict[str, str]:
    """A fingerprint of the reader of each format that a user has registered, by suffix."""
    return {suffix: digest(code_digest(read), read.__qualname__) for suffix, read in _READERS.items() if callable(read)}


def read_book(path: Path, *, encoding: str | None = None) -> Document:
    """Read one book, or raise UnreadableError with the cause and the remedy.

    `encoding` is for text, Markdown and HTML files in a code page other than Unicode or cp1252.
    """
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise UnreadableError(
            f"This kind of file ({suffix or 'no suffix'}) is not read. "
            f"Save the book as one of {', '.join(sorted(SUFFIXES))}."
        )
    raw = load(path)
    try:
        return assemble(_draft(_READERS[suffix], raw, encoding))
    except UnreadableError, ImportError:  # a missing library is no fault of the file's
        raise
    except Exception as error:  # zip, XML, Word and PDF libraries each fail on damage in many ways
        raise UnreadableError(
            f"The file is damaged, or is not a {suffix} file ({error}). Download or save it again."
        ) from error


def _draft(reader: str | Callable[[bytes], str], raw: bytes, encoding: str | None) -> Draft:
    if isinstance(reader, str):
        return import_module(f"{__name__}.{reader}").read(raw, encoding)
    text = reader(raw)
    if not isinstance(text, str):
        raise UnreadableError(f"The reader {reader.__name__} gave {type(text).__name__}. Make it return a string.")
    return _draft("text", text.encode(errors="replace"), None)
