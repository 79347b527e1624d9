"""`tellshow ui`: Dagster's UI and daemon for one study, on this machine only."""

import os
import signal
import subprocess
import sys
import tempfile

from tellshow_assets.defs.graph import study_stages
from tellshow_assets.defs.home import dagster_home
from tellshow_assets.errors import StudyError
from tellshow_assets.study import load_study


def ui(study: str | None, port: int) -> None:
    loaded = load_study(study)
    study_stages(loaded)  # a mistake in the study reads better here than on Dagster's error page
    environment = os.environ | {
        "TELLSHOW_STUDY": str(loaded.folder),
        "DAGSTER_HOME": str(dagster_home(loaded)),
    }
    command = [sys.executable, "-W", "ignore", "-m", "dagster", "dev", "-m", "tellshow_assets.definitions"]
    command += [
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--log-level",
        "error",
        "--code-server-log-level",
        "error",
    ]
    print(f"In a few seconds, open http://127.0.0.1:{port}/asset-groups and choose Materialize all.", flush=True)
    print("Schedules run for as long as this does. Stop it with Ctrl-C.", flush=True)
    # Dagster imports from its working folder and reads a .env there, so it gets an empty one.
    with (
        tempfile.TemporaryDirectory() as empty,
        subprocess.Popen(command, env=environment, cwd=empty) as dagster,
    ):
        signal.signal(signal.SIGTERM, lambda *_: dagster.terminate())
        signal.signal(signal.SIGINT, lambda *_: dagster.terminate())
        if dagster.wait() > 0:
            raise StudyError(f"Dagster stopped. If another program has port {port}, choose another with --port.")
