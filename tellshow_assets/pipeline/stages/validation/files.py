"""The files that these stages read and hand out."""

from collections.abc import Iterable

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.core.schema import Table
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.sheets import Problem, Sheet, read_sheet
from tellshow_assets.validation.annotations import codebook
from tellshow_assets.validation.annotations.checks import Fault
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.codings import HEADER
from tellshow_assets.validation.annotations.tables import DATA_CHECKS

CODEBOOK = (sources.CODEBOOK, sources.ENCODING)


def load_codebook(inputs: Inputs) -> dict[str, Code]:
    """From the sources CODEBOOK."""
    path, encoding = next(iter(inputs.files[sources.CODEBOOK].values()), None), inputs.settings.corpus.encoding
    return codebook.read_codebook(read_sheet(path, expect=codebook.HEADER, encoding=encoding)) if path else {}


def read_annotation_files(inputs: Inputs, *, ratings: bool) -> tuple[dict[str, Sheet], list[Fault]]:
    """The filled rating sheets or the other tables, and the files that can't be read."""
    sheets, faults = {}, []
    for name, path in inputs.files[sources.ANNOTATIONS].items():
        try:
            sheets[name] = read_sheet(path, expect=HEADER, encoding=inputs.settings.corpus.encoding)
        except UnreadableError as error:
            faults.append(Fault("files_readable", f"annotations/{name}", None, str(error)))
    return {name: sheet for name, sheet in sheets.items() if bool(sheet.column("task_id")) == ratings}, faults


def fault_rows(faults: list[Fault]) -> dict[Table, list]:
    rejected = [("file" if each.check_name == "files_readable" else "row", *each[1:]) for each in faults]
    return {DATA_CHECKS: faults, REJECTED: rejected}


def findings(faults: Iterable[Fault]) -> dict[str, list[Problem]]:
    """What each asset check shows."""
    found: dict[str, list[Problem]] = {}
    for check, file, line, reason in faults:
        found.setdefault(check, []).append(Problem(file, line, reason))
    return found


def fault_notes(faults: list[Fault]) -> list[str]:
    """The first of each check."""
    return [
        f"{first.file}{f', line {first.line}' if first.line else ''}: {first.reason}"
        + (f" The table data_checks has {len(others):,} more." if others else "")
        for first, *others in findings(faults).values()
    ]
