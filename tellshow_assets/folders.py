"""Where a study and its results are."""

import os
from pathlib import Path

from tellshow_assets.errors import StudyError

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = (PACKAGE.parent / "workspace.yaml").exists()
SAMPLE = PACKAGE.parent / "data" if IN_CHECKOUT else PACKAGE / "sample"
SETTINGS, PRIVATE = "study.toml", ".tellshow"
RESULTS = Path("results", "tellshow.duckdb")
REPORT = Path("results", "report", "index.html")
_PARTS = {SETTINGS, "books", "labels", "annotations", "results"}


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
