"""The report: the settings that it tells of, and keeping it in step with the published file."""

import json
from collections.abc import Sequence
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import dagster as dg

from tellshow_assets.core import folders
from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest, file_stamps
from tellshow_assets.core.errors import DISK_ADVICE, StudyError
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.study import Study
from tellshow_assets.results import open_results
from tellshow_assets.warehouse.foreign import refuse_links
from tellshow_assets.warehouse.tables import STUDY_SETTINGS

REPORT = "report"
# Only what bears on results, since a report is passed on: no paths, and no server's address.
_TOLD = {
    "corpus": {"passage_words", "sample"},
    "vocabulary": True,
    "lda": True,
    "topics": True,
    "validation": {"min_agreement", "min_class", "significance", "resamples"},
    "report": {"title"},
}
_LIBRARIES = ("tellshow", "spaCy", "tomotopy", "scikit-learn", "SciPy", "DuckDB")


def settings_stage(study: Study, earlier: Sequence[Stage]) -> Stage:
    """It needs all the others, so that settings are never published beside results that had different ones."""
    told = study.settings.model_dump(mode="json", include=_TOLD)  # type: ignore[arg-type]
    return Stage(
        STUDY_SETTINGS.name,
        "results",
        "The settings and versions behind the results, for the report's methods paragraph.",
        (STUDY_SETTINGS,),
        partial(_settings, told),
        lambda: told,
        needs=tuple(stage.name for stage in earlier),
    )


def _settings(told: dict[str, dict[str, Any]], _: Run) -> Built:
    sections = told | {"version": {library: metadata.version(library) for library in _LIBRARIES}}
    named = ((f"{section}.{name}", value) for section, own in sections.items() for name, value in own.items())
    return Built({STUDY_SETTINGS: [(name, json.dumps(value, ensure_ascii=False)) for name, value in named]})


def refresh_report(study: Study, run: Run, database: Path) -> None:
    """Rewrite the report, unless it and the database, published or a draft, are as when it was last written."""
    from tellshow_assets.report.files import FOLDER

    page, book_text = _page(study), study.settings.report.book_text

    def state() -> str:
        parts = sorted((page.parent / FOLDER).glob("*"))
        written = [(size, changed) for _, size, changed, _ in file_stamps([database])]  # which outlast a renaming
        return digest(code_digest(refresh_report), book_text, written, file_stamps([page, *parts]))

    if run.cache.get(REPORT, "state") == state():
        return
    from tellshow_assets.report.write import write_report

    refuse_links(study.results.parent)
    try:
        with open_results(database) as db:
            write_report(db, page.parent, book_text=book_text)
    except OSError as error:
        raise StudyError(f"The report in {page.parent} can't be written: {error}. {DISK_ADVICE}") from error
    run.cache.put(REPORT, "state", state())


def report_asset(study: Study, published: dg.AssetsDefinition) -> dg.AssetsDefinition:
    @dg.asset(
        name=REPORT,
        deps=[published],
        group_name="results",
        description="The report, which opens in a browser with no server. Every publication brings it up to date.",
        required_resource_keys={"run"},
        op_tags={"dagster/priority": -2},  # after whatever publishes
    )
    def report(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        try:
            refresh_report(study, context.resources.run, study.results)
        except StudyError as error:
            raise dg.Failure(str(error)) from error
        page = _page(study)
        return dg.MaterializeResult(
            metadata={"path": dg.MetadataValue.path(page), "address": dg.MetadataValue.url(page.as_uri())}
        )

    return report


def _page(study: Study) -> Path:
    return study.folder / folders.REPORT
