"""Dagster's home for a study, shared by the command line and the UI."""

from pathlib import Path

import dagster as dg
from filelock import FileLock

from tellshow_assets.study import Study

_SETTINGS = """\
# tellshow writes this file anew at every start.
telemetry:
  enabled: false
nux:
  enabled: false # the dialog that asks for an email address
python_logs:
  python_log_level: INFO # in the terminal; the UI has every event
concurrency:
  runs:
    max_concurrent_runs: 1
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
retention:
  sensor:
    purge_after_days: 7
"""


def dagster_home(study: Study) -> Path:
    return study.private / "dagster"


def open_instance(study: Study) -> dg.DagsterInstance:
    home = dagster_home(study)
    home.mkdir(parents=True, exist_ok=True)
    settings = home / "dagster.yaml"
    with FileLock(home / "start.lock"):  # two first runs would both create Dagster's tables
        # Dagster imports what this file names, so one that came with someone else's study must not stand.
        if not settings.exists() or settings.read_bytes() != _SETTINGS.encode():
            settings.write_bytes(_SETTINGS.encode())
        return dg.DagsterInstance.from_config(str(home))
