"""Where a study and its results are, and which files a folder holds."""

import os
import unicodedata
from pathlib import Path

from tellshow_assets.core.digests import file_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log

PACKAGE = Path(__file__).resolve().parents[1]
IN_CHECKOUT = (PACKAGE.parent / "workspace.yaml").exists()
SAMPLE = PACKAGE.parent / "data" if IN_CHECKOUT else PACKAGE / "sample"
SETTINGS, PRIVATE, RECORD, FROZEN = "study.toml", ".tellshow", "record", "frozen"
RESULTS = Path("results", "tellshow.duckdb")
PARTIAL = Path("results", "partial", "tellshow.duckdb")  # of a partial run, while the last whole results stay
REPORT = Path("results", "report", "index.html")  # the one to pass on
READING_COPY = Path("results", "reading_copy", "index.html")  # the same with the whole books, for the study's owner
EXPORTS = Path(RECORD, "exports")  # the fingerprints of exported tables, which tell an edited one from a mere copy
_LITTER = (".", "~$", "thumbs.db", "desktop.ini", "__macosx", "lost+found", "$recycle.bin", "system volume information")
_UNFINISHED = (".part", ".crdownload", ".tmp", "~")
_PARTS = {SETTINGS, "books", "labels", "annotations", "results", RECORD, FROZEN}


def study_folder(named: str | Path | None = None, *, may_be_new: bool = False) -> Path:
    """The folder that was named, else $TELLSHOW_STUDY, else the sample in a checkout, else the current one."""
    folder = Path(named or os.environ.get("TELLSHOW_STUDY") or _default()).expanduser().resolve()
    # A second study inside books/ would leave its results there, to be read as books.
    if folder.name in _PARTS and (folder.parent / SETTINGS).exists() and not _is_study(folder):
        return folder.parent
    if not folder.is_dir() and (folder.exists() or not may_be_new):
        raise StudyError(f"{folder} is not a folder. Name a study's folder, or start one with `tellshow init`.")
    return folder


def _default() -> Path:
    here = Path.cwd()
    # A terminal opens there, and every document under it would be taken for a book.
    if here == Path.home().resolve() and not (here / SETTINGS).exists():
        raise StudyError("Your home folder is no study. Name a study's folder, as in `tellshow init novels`.")
    return SAMPLE if IN_CHECKOUT and here == PACKAGE.parent else here


def _is_study(folder: Path) -> bool:
    return (folder / SETTINGS).exists() or (folder / PRIVATE).exists()


def files_under(folder: Path) -> dict[str, Path]:
    """A folder's files by their relative paths, without hidden ones and what programs leave behind."""
    files, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=_refuse_if_closed, followlinks=True):
        # A link may lead back to a folder above it.
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.lower().startswith(_LITTER))
        names = [name for name in names if not name.lower().startswith(_LITTER)]
        files += [Path(parent, name) for name in names if not name.lower().endswith(_UNFINISHED)]
    return {printable(path.relative_to(folder).as_posix()): path for path in sorted(files)}


def _refuse_if_closed(error: OSError) -> None:
    if isinstance(error, PermissionError):  # or its books would be missing without a word
        raise StudyError(f"The folder {error.filename} can't be read. Give yourself access, or move it away.")


def set_aside(path: Path, folder: Path | None = None, advice: str = "") -> None:
    """Keep someone's file that lies where we must write, under a name that is free."""
    mark = file_digest(path)[:6]
    kept = (folder or path.parent) / f"{path.stem} (edited {mark}){path.suffix}"
    while kept.exists():
        kept = kept.with_stem(f"{kept.stem} again")
    path.rename(kept)
    log.warning(f"{path} is not as tellshow wrote it, so it is kept as {kept if folder else kept.name}.{advice}")


def printable(name: str) -> str:
    """A file's name as text that is the same on every system."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())
