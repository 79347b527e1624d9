"""The fingerprints that key all stored work by what it depends on."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_CODE = {".py", ".txt", ".csv", ".toml", ".html", ".js", ".css"}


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


@cache
def code_digest(pattern: str = "**/*") -> str:
    """A fingerprint of our own files, so that an upgrade recomputes what it could have changed."""
    paths = sorted(Path(__file__).parent.glob(pattern))
    return digest([file_digest(path) for path in paths if path.suffix in _CODE])
