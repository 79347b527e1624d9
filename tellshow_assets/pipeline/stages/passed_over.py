"""The stage that says which of our own files lie among the user's, and were not read."""

from collections.abc import Mapping
from pathlib import Path

from tellshow_assets.core.folders import files_under, printable
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.study import Study
from tellshow_assets.pipeline.study_files import passed_over
from tellshow_assets.warehouse.output_files import ANSWER_SHEET, recognise

_OWN_OUTPUT = Source(
    "own_output", files=passed_over, value=lambda study: _reasons(study.folder, passed_over(study)), is_file=True
)


def passed_over_stages(study: Study) -> list[Stage]:
    stage = Stage(
        "passed_over",
        "books",
        "Exports, forms and copies of results that lie among the study's files, and are not read.",
        _build,
        writes=[REJECTED],
        sources=[_OWN_OUTPUT],
    )
    return [stage] if passed_over(study) else []


def _build(inputs: Inputs) -> Built:
    reasons = _reasons(inputs.folder, inputs.files[_OWN_OUTPUT])
    return Built({REJECTED: [("file", name, None, reason) for name, reason in reasons.items()]})


def _reasons(study: Path, files: Mapping[str, Path]) -> dict[str, str]:
    """One for each file, or for the largest folder that has nothing else."""
    paths = set(files.values())
    folders = {folder for path in paths for folder in path.parents if study in folder.parents}
    whole = {
        folder for folder in folders if paths.issuperset(inside := files_under(folder).values()) and len(inside) > 1
    }
    reasons = {}
    for name, path in sorted(files.items()):
        if folder := next((folder for folder in reversed(path.parents) if folder in whole), None):
            name = f"{printable(folder.relative_to(study).as_posix())}/"
            reasons[name] = "This folder holds only what tellshow wrote, so it is not read."
        else:
            reasons[name] = _reason(path)
    return reasons


def _reason(path: Path) -> str:
    output = recognise(path)
    reason = f"tellshow wrote this {output.what if output else 'file'}, so it is not read."
    if output and output.table:
        return f"{reason} If it should be, delete a column that you don't need."
    if output and output.what == ANSWER_SHEET:
        return f"{reason} It counts once it is filled in, and is in annotations/."
    return reason
