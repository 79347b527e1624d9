"""Lists of the files that exports wrote, by fingerprint. They tell our own files from edited ones and from others'."""

from collections.abc import Collection
from pathlib import Path

from tellshow_assets.core.digests import digest
from tellshow_assets.core.folders import EXPORTS

LEDGER = ".tellshow-export"  # in the folder of an export
Entry = tuple[str, str]  # a file's fingerprint and its name


def in_folder(folder: Path) -> set[Entry]:
    return _read(folder / LEDGER)


def add_to_folder(folder: Path, entries: set[Entry]) -> None:
    """Lines are only ever added, so that neither a kill nor a second export at the same time loses any."""
    if new := entries - in_folder(folder):
        with (folder / LEDGER).open("a", encoding="utf-8") as file:
            file.write(f"\n{_lines(new)}")


def in_study(study: Path) -> set[Entry]:
    return {entry for path in (study / EXPORTS).glob("*.txt") for entry in _read(path)}


def add_to_study(study: Path, entries: set[Entry]) -> None:
    """In a file of its own, so that two copies of a study can be brought together."""
    if new := entries - in_study(study):
        (study / EXPORTS).mkdir(parents=True, exist_ok=True)
        (study / EXPORTS / f"{digest(sorted(new))[:16]}.txt").write_text(_lines(new), encoding="utf-8")


def _read(path: Path) -> set[Entry]:
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.is_file() else []
    return {(fingerprint, name) for fingerprint, _, name in (line.partition(" ") for line in lines) if name}


def _lines(entries: Collection[Entry]) -> str:
    return "".join(f"{fingerprint} {name}\n" for fingerprint, name in sorted(entries))
