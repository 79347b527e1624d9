"""Moving a drafted export into its folder, where it may replace only what an export wrote and no one has edited."""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import psutil

from tellshow_assets.core.digests import file_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.export import ledger
from tellshow_assets.export.files import writing

FILES_NAMED = 5
_DRAFTS = ".tellshow-drafts-"  # and the id of the process


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """An empty, hidden folder in this one, from which files can be moved at once."""
    for left in folder.glob(f"{_DRAFTS}*"):
        process = left.name.removeprefix(_DRAFTS)
        if process.isdecimal() and (int(process) == os.getpid() or not psutil.pid_exists(int(process))):
            shutil.rmtree(left, ignore_errors=True)
    drafts = folder / f"{_DRAFTS}{os.getpid()}"
    with writing(folder):
        drafts.mkdir(parents=True)
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def in_the_way(folder: Path, fingerprints: Mapping[str, str]) -> list[str]:
    """Which of these files, each with the fingerprint of its draft, would replace someone's work."""
    ours = ledger.in_folder(folder)

    def is_free(name: str) -> bool:
        path = folder / name
        if path.is_symlink() or not path.is_file():
            return not os.path.lexists(path) and not path.parent.is_file()
        found = file_digest(path)
        return found == fingerprints[name] or (found, name) in ours

    return [name for name in fingerprints if not is_free(name)]


def refuse_to_replace(folder: Path, names: list[str]) -> None:
    if names:
        more = f" and {len(names) - FILES_NAMED} more" if len(names) > FILES_NAMED else ""
        raise StudyError(
            f"Nothing was written, since the export would replace {', '.join(names[:FILES_NAMED])}{more} in {folder}. "
            "Such a file is someone's own, has been edited, or is from an earlier version of tellshow. "
            "Move it away, or name another folder with --to."
        )


def place(drafts: Path, folder: Path, fingerprints: Mapping[str, str], theirs: Collection[str]) -> None:
    """`theirs` has the fingerprints of the study's own files, which don't become ours by being like an export."""
    with writing(folder):
        ledger.add_to_folder(folder, {(found, name) for name, found in fingerprints.items() if found not in theirs})
    for name in fingerprints:
        with writing(folder / name):
            (folder / name).parent.mkdir(exist_ok=True)
            (drafts / name).replace(folder / name)
