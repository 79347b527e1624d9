"""Reading a book's file, whatever its format.

Each format's module has a `read` that gives the file's blocks; the package `story` makes the Document of them.
"""

from importlib import import_module
from pathlib import Path

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.document import Document
from tellshow_assets.corpus.formats.files import load
from tellshow_assets.corpus.story.assemble import assemble

# Modules are named rather than imported, so that a format's library loads only when it is needed.
_READERS = {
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
SUFFIXES = frozenset(_READERS)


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
    reader = import_module(f"{__name__}.{_READERS[suffix]}")
    raw = load(path)
    try:
        return assemble(reader.read(raw, encoding))
    except UnreadableError:
        raise
    except Exception as error:  # zip, XML, Word and PDF libraries each fail on damage in many ways
        raise UnreadableError(
            f"The file is damaged, or is not a {suffix} file ({error}). Download or save it again."
        ) from error
