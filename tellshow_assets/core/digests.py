"""The fingerprints that key all stored work by what it depends on."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

KNOWN_FILES: dict[str, str] = {}  # what `content_digest` has found, by each file's stamp
_HASHED_UP_TO = 10**9  # bytes; every reader refuses a larger file without reading it


def digest(*parts: object) -> str:
    """A fingerprint of plain data that is the same on every machine."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def file_stamps(paths: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """What shows, without reading them, that files have changed."""
    stats = ((path, path.stat()) for path in paths if path.exists())
    return [(str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stats]


def place_digest(folder: Path) -> str:
    """Differs once a folder has been moved or copied, and whoever sends one can't foresee it."""
    return digest(folder.resolve(), folder.stat().st_ino)


def content_digest(path: Path) -> str:
    """Of a user's file, which is read again only once it has been touched. Of one that can't be read, the cause."""
    try:
        stat = path.stat()
        if not path.is_file() or stat.st_size > _HASHED_UP_TO:
            return digest(path.name, stat.st_size)
        stamp = digest(file_stamps([path]))
        if stamp not in KNOWN_FILES:
            KNOWN_FILES[stamp] = file_digest(path)
        return KNOWN_FILES[stamp]
    except OSError as error:
        return digest(error.errno)
