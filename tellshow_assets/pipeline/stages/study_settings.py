"""The stage that records the settings which the report tells of."""

import json
from functools import partial
from importlib import metadata
from typing import Any

from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.tables import FITS
from tellshow_assets.warehouse.tables import STUDY_SETTINGS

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


def settings_stage(study: Study) -> Stage:
    told = study.settings.model_dump(mode="json", include=_TOLD)  # type: ignore[arg-type]
    return Stage(
        STUDY_SETTINGS.name,
        "results",
        "The settings and versions behind the results, for the report's methods paragraph.",
        partial(_settings, told),
        writes=[STUDY_SETTINGS],
        reads=[FITS],  # so that the versions are those of the last fit
        sources=[Source("reported_settings", value=lambda study: told)],
    )


def _settings(told: dict[str, dict[str, Any]], _: Inputs) -> Built:
    sections = told | {"version": {library: metadata.version(library) for library in _LIBRARIES}}
    named = ((f"{section}.{name}", value) for section, own in sections.items() for name, value in own.items())
    return Built({STUDY_SETTINGS: [(name, json.dumps(value, ensure_ascii=False)) for name, value in named]})
