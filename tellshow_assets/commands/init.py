"""`tellshow init`: start a study. Nothing that is there is overwritten."""

import shlex
import shutil
from pathlib import Path

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import FROZEN, RECORD, RESULTS, SAMPLE, SETTINGS, files_under, study_folder
from tellshow_assets.corpus.gutenberg import CLASSICS
from tellshow_assets.corpus.shelf import book_files
from tellshow_assets.sheets.write import write_csv

TEMPLATE = Path(__file__).with_name(SETTINGS)


def init(study: str | None, sample: bool, classics: bool) -> None:
    folder = study_folder(study, may_be_new=True)
    if (folder / SETTINGS).exists():
        raise StudyError(f"{folder} is a study already. Edit its study.toml, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    if sample:
        _copy_sample(folder)
    else:
        _lay_out(folder, classics)
    first = "" if classics or book_files(folder, []) else f"Put your books in {folder / 'books'}. "
    print(f"Started a study in {folder}. {first}Next: tellshow run {shlex.quote(study or str(folder))}")


def _lay_out(folder: Path, classics: bool) -> None:
    books = [] if book_files(folder, []) else ["books"]  # an empty books/ would hide those that lie in the folder
    for name in (*books, "labels", "annotations"):
        (folder / name).mkdir(exist_ok=True)
    settings = TEMPLATE.read_text(encoding="utf-8")
    if classics:
        settings = settings.replace("# gutenberg = [1342, 23]", f"gutenberg = {[book.id for book in CLASSICS]}")
        _write_classics(folder / "classics_metadata.csv")
    (folder / SETTINGS).write_text(settings, encoding="utf-8")


def _copy_sample(folder: Path) -> None:
    if files_under(folder):
        raise StudyError(f"{folder} has files already. Name a new or empty folder for the sample study.")
    shutil.copytree(
        SAMPLE, folder, ignore=shutil.ignore_patterns(".*", RECORD, FROZEN, str(RESULTS.parent)), dirs_exist_ok=True
    )


def _write_classics(path: Path) -> None:
    with path.open("x", encoding="utf-8-sig", newline="") as file:
        write_csv(file, ["gutenberg_id", "title", "author", "year"], CLASSICS)
