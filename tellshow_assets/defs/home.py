"""Dagster's home for a study, shared by the command line and the UI."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import dagster as dg
from filelock import FileLock

from tellshow_assets.core.digests import digest, place_digest
from tellshow_assets.core.downloads import shared_cache
from tellshow_assets.core.errors import DISK_ADVICE, DamageError, StorageError, causes
from tellshow_assets.core.folders import PRIVATE
from tellshow_assets.warehouse.foreign import refuse_links

RUNS_KEPT = 30  # each holds every asset's previews and charts, which can be some megabytes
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
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days: 7
"""


def dagster_home(study: Path) -> Path:
    if re.search(r"\?|%[0-9a-fA-F]{2}", str(study)):  # Dagster makes a URL of the path, and quotes nothing
        return shared_cache() / f"dagster-{digest(study)}"
    return study / PRIVATE / "dagster"


@contextmanager
def open_instance(study: Path) -> Iterator[dg.DagsterInstance]:
    home = dagster_home(study)
    refuse_links(study / PRIVATE)
    (study / PRIVATE).mkdir(exist_ok=True)
    try:
        with _start(home) as instance:
            yield instance
    except Exception as error:
        own = next((cause for cause in causes(error) if isinstance(cause, StorageError | sqlite3.Error)), None)
        if isinstance(own, sqlite3.OperationalError):
            raise StorageError(f"Dagster's list of runs in {home} can't be kept ({own}). {DISK_ADVICE}") from error
        if type(own) is sqlite3.DatabaseError:
            _seal(home).unlink(missing_ok=True)
            raise DamageError(f"Dagster's list of runs in {home} was damaged, so it starts again.") from error
        raise


def _start(home: Path) -> dg.DagsterInstance:
    """Dagster imports what its settings name and acts on stored runs, so a home made elsewhere is never opened."""
    with FileLock(home.with_suffix(".lock")):  # two first runs would both create Dagster's tables
        home.mkdir(exist_ok=True)
        if not _holds(_seal(home), place_digest(home)):
            shutil.rmtree(home)
            home.mkdir()
        _keep(home / "dagster.yaml", _SETTINGS)
        instance = dg.DagsterInstance.from_config(str(home))
        _keep(_seal(home), place_digest(home))  # last, so that a home that is half made is made again
        return instance


def _seal(home: Path) -> Path:
    return home / "made-here"


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_bytes() == text.encode()


def _keep(path: Path, text: str) -> None:
    if not _holds(path, text):  # a running UI reads it
        path.write_bytes(text.encode())


def forget_old_runs(study: Path, instance: dg.DagsterInstance) -> None:
    home = dagster_home(study)
    if Path(instance.root_directory) != home:  # under `dagster dev`, the list is the user's own
        return
    events = home / "history" / "runs"
    for run in [run for run in instance.get_runs() if run.is_finished][RUNS_KEPT:]:
        instance.delete_run(run.run_id)
        # Dagster keeps a deleted run's own file and its checks.
        for path in events.glob(f"{run.run_id}.db*"):
            path.unlink()
        with closing(sqlite3.connect(events / "index.db", timeout=60)) as db, db:
            db.execute("DELETE FROM asset_check_executions WHERE run_id = ?", [run.run_id])
