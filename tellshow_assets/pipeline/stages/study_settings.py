"""The stage that records the settings which the report tells of."""

import json
from importlib import metadata

from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.topics.tables import FITS
from tellshow_assets.warehouse.tables import STUDY_SETTINGS

_LIBRARIES = ("tellshow", "spaCy", "tomotopy", "scikit-learn", "SciPy", "DuckDB")


def _settings(inputs: Inputs) -> Built:
    sections = {name: vars(section) for name, section in vars(inputs.settings).items()}
    sections["version"] = {library: metadata.version(library) for library in _LIBRARIES}
    named = ((f"{section}.{name}", value) for section, own in sections.items() for name, value in own.items())
    return Built({STUDY_SETTINGS: [(name, json.dumps(value, ensure_ascii=False)) for name, value in named]})


SETTINGS_STAGE = Stage(
    STUDY_SETTINGS.name,
    "evidence",
    "The settings and versions behind the results, for the report's methods paragraph.",
    _settings,
    writes=[STUDY_SETTINGS],
    reads=[FITS],  # so that the versions are those of the last fit
    # Only what bears on results, since a report is passed on: no paths, and no server's address.
    sources=[
        *(
            sources.PASSAGE_WORDS,
            sources.SAMPLE,
            sources.PLACE_ONLY,
            *sources.VOCABULARY,
            sources.LEMMAS,
            sources.CHUNKS,
        ),
        *(sources.K, sources.SEEDS, sources.SEED_WORDS, sources.ITERATIONS, sources.MIN_AGREEMENT, sources.TESTS),
        *map(Source.setting, ["topics.methods", "lda.preset", "lda.optimize_priors", "report.title"]),
    ],
)
