"""From a path to bytes and from bytes to text, within the size limits."""

from pathlib import Path

from tellshow_assets.core import decoding
from tellshow_assets.core.errors import UnreadableError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 500 * MEGABYTE  # pictures can make a book this large
MAX_TEXT_BYTES = 100 * MEGABYTE  # of text or markup, unpacked; War and Peace has 3 MB


def load(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise UnreadableError("This is not a file, or is a broken link. Put the book itself here.")
        check_size(path.stat().st_size, MAX_FILE_BYTES, "The file")
        raw = path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"The file can't be opened ({error.strerror}). Check its permissions.") from error
    if not raw:
        raise UnreadableError("The file is empty. Copy or download it again, or remove it.")
    return raw


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise UnreadableError(
            f"{what} is too large: {size / MEGABYTE:,.0f} MB, and the limit is {limit // MEGABYTE} MB. "
            "If it holds several books, save each as a file of its own."
        )


def decode(raw: bytes, encoding: str | None) -> str:
    """The file's text, with \\n for every kind of line end."""
    check_size(len(raw), MAX_TEXT_BYTES, "The text")
    if raw.startswith((b"%PDF-", b"{\\rtf", b"PK\x03\x04")):
        raise UnreadableError(
            "The file is not text, but PDF, RTF or an archive under another name. "
            "Give it its own suffix, or save it as plain text."
        )
    text = decoding.decode(raw, encoding)
    if text is None or "\0" in text:
        raise UnreadableError(
            f"The file is not text: it has binary data in it, or is not UTF-8, UTF-16 or {encoding or 'cp1252'}. "
            "Save it as UTF-8 text, or set or correct `encoding`."
        )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
