"""The files that these stages read and hand out."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from tellshow_assets.core.digests import file_stamps
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.core.folders import files_under
from tellshow_assets.core.schema import Table
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.study import Study
from tellshow_assets.sheets import SUFFIXES, Sheet, read_sheet
from tellshow_assets.sheets.write import as_typed, csv_bytes
from tellshow_assets.validation.annotations.checks import Fault
from tellshow_assets.validation.annotations.codings import HEADER
from tellshow_assets.validation.annotations.tables import DATA_CHECKS
from tellshow_assets.validation.concepts.tables import DRAWN_PASSAGES
from tellshow_assets.validation.ratings.tables import RATING_KEY

GROUP = "validation"
_NO_ANNOTATIONS = ("readme", "license", "codebook", RATING_KEY.name, DRAWN_PASSAGES.name)


def concept_files(study: Study) -> list[Path]:
    return [study.folder / name for concept in study.settings.concept for name in concept.files]


def annotation_files(study: Study) -> dict[str, Path]:
    """The tables of annotations and ratings, by their paths under annotations/."""
    others = {*concept_files(study), *study.named_files}
    return {
        name: path
        for name, path in files_under(study.folder / "annotations").items()
        if path not in others and path.stem.lower() not in _NO_ANNOTATIONS
    }


def codebook_file(study: Study) -> Path | None:
    paths = (path for folder in (study.folder, study.folder / "annotations") for path in sorted(folder.glob("*")))
    return next((path for path in paths if path.stem.lower() == "codebook" and path.suffix.lower() in SUFFIXES), None)


def concept_stamps(study: Study) -> object:
    """Of the codebook, and of the files that concepts name."""
    return file_stamps(filter(None, [codebook_file(study), *concept_files(study)]))


def read_annotation_files(study: Study, *, ratings: bool) -> tuple[dict[str, Sheet], list[Fault]]:
    """The filled rating sheets or the other tables, and the files that can't be read."""
    sheets, faults = {}, []
    for name, path in annotation_files(study).items():
        try:
            sheets[name] = read_sheet(path, expect=HEADER, encoding=study.settings.corpus.encoding)
        except UnreadableError as error:
            faults.append(Fault("files_readable", f"annotations/{name}", None, str(error)))
    return {name: sheet for name, sheet in sheets.items() if bool(sheet.column("task_id")) == ratings}, faults


def fault_rows(faults: list[Fault]) -> dict[Table, list]:
    rejected = [("file" if each.check_name == "files_readable" else "row", *each[1:]) for each in faults]
    return {DATA_CHECKS: faults, REJECTED: rejected}


def findings(faults: Iterable[Fault], most: int = 10) -> dict[str, list[str]]:
    """What each asset check shows."""
    found: dict[str, list[str]] = {}
    for check, file, line, reason in faults:
        found.setdefault(check, []).append(f"{file}{f', line {line}' if line else ''}: {reason}")
    more = "The table data_checks has {:,} more."
    return {check: each[:most] + [more.format(len(each) - most)] * (len(each) > most) for check, each in found.items()}


def fault_notes(faults: list[Fault]) -> list[str]:
    return [" ".join(first) for first in findings(faults, most=1).values()]


def key_stamps(study: Study, table: Table) -> object:
    return file_stamps([study.folder / "annotations" / f"{table.name}.csv"])


def remember(study: Study, run: Run, table: Table, rows: pd.DataFrame, key: list[str]) -> tuple[pd.DataFrame, dict]:
    """These rows as text, then those of all earlier draws, and the file that keeps them.

    Sheets come back long after a refit. So a key is kept in the cache and in results/keys/, either of which may be
    deleted, and is also read from annotations/, where it can be archived with the sheets.
    """
    name, columns = f"{table.name}.csv", list(rows.columns)
    known = [[None if pd.isna(cell) else str(cell) for cell in row] for row in rows.astype(object).to_numpy()]
    known += run.cache.get("key", table.name) or []
    for path in (study.results.parent / "keys" / name, study.folder / "annotations" / name):
        if path.exists():
            sheet = read_sheet(path, expect=columns)
            if sheet.columns != columns:
                raise UnreadableError(f"{path} should have the columns {', '.join(columns)}. Restore or remove it.")
            known += [[cell and as_typed(cell) for cell in row.cells.values()] for row in sheet.rows]
    every = pd.DataFrame(known, columns=columns, dtype=object).drop_duplicates(key, ignore_index=True)
    run.cache.put("key", table.name, every.to_numpy().tolist())
    return every, {f"keys/{name}": csv_bytes(every)} if len(every) else {}
