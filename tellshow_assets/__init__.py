"""Find the themes in a collection of books, and see how far each can be trusted."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from tellshow_assets.notebook.results import Results

__version__ = "0.1.0"

# Libraries read these when they are imported, and worker processes inherit them. Dagster's switch is in
# defs/home.py and OpenVINO's in lm/runtime.py.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    RAY_USAGE_STATS_ENABLED="0",
    VLLM_NO_USAGE_STATS="1",
)


def open_study(study: "str | Path | None" = None) -> "Results":
    """A study's published tables as pandas data frames, as in `open_study("novels")["themes"]`."""
    from tellshow_assets.notebook.results import Results  # here, since every command imports this package

    return Results(study)
