"""`tellshow restore`: a study from an archive that `tellshow freeze` wrote."""

import shlex
from pathlib import Path

from tellshow_assets.archive.frozen import restore_study
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import files_under, study_folder


def restore(study: str | None, archive: str, books: str | None) -> None:
    folder, path = study_folder(study, may_be_new=True), Path(archive).expanduser()
    if folder.exists() and files_under(folder):
        raise StudyError(f"{folder} has files already. Name a new or empty folder for the study.")
    if not path.is_file():
        raise StudyError(f"{path} is no file. Name the .zip that `tellshow freeze` wrote.")
    at_hand = files_under(Path(books).expanduser()).values() if books else []
    restore_study(path, folder, (each for each in at_hand if each.is_file()))
    print(f"Restored the study in {folder}. Next: tellshow run {shlex.quote(study or str(folder))}")
