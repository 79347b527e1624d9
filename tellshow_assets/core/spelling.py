"""The ways in which people type one name."""

import re
import unicodedata


def fold(text: object) -> str:
    """What the ways of typing one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())


def file_name(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_")[:60]
