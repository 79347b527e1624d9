"""Running Dagster's UI and daemon, and keeping what they show in step with the study."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import dagster as dg
import requests

from tellshow_assets.core.errors import StorageError, StudyError
from tellshow_assets.defs.home import open_instance
from tellshow_assets.defs.refresh import follow_settings, look, outline
from tellshow_assets.defs.specs import REPORT_ADDRESS

HOST = "127.0.0.1"
SECONDS_BETWEEN_LOOKS = 1.5
_WORKSPACE = "load_from: [{python_module: {module_name: tellshow_assets.definitions, location_name: tellshow}}]"


def serve(study: Path, port: int, report: str, say: Callable[[str], None]) -> None:
    """Until Ctrl-C. `report` is the report's address."""
    address = f"http://{HOST}:{port}"
    command = [sys.executable, "-W", "ignore", "-m", "dagster", "dev", "--host", HOST, "--port", str(port)]
    command += ["--log-level", "error", "--code-server-log-level", "error"]
    say("Starting Dagster")
    # Dagster imports from its working folder and reads a .env there, so it gets one of its own.
    with tempfile.TemporaryDirectory() as folder, open_instance(study) as instance:
        Path(folder, "workspace.yaml").write_text(_WORKSPACE, encoding="utf-8")
        follow_settings(instance)
        shown = _outline(study, instance)
        named = {"TELLSHOW_STUDY": str(study), "DAGSTER_HOME": instance.root_directory, REPORT_ADDRESS: report}
        # A shell's `&` has Ctrl-C ignored, and a Dagster that inherits that can't be stopped.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with subprocess.Popen(command, env=os.environ | named, cwd=folder) as dagster, suppress(KeyboardInterrupt):
            try:
                while dagster.poll() is None and not _ask(address, "{ version }"):
                    time.sleep(0.2)
                say(f"Open {address}/asset-groups and choose Materialize all.")
                say(f"When that run has ended, read {report}")
                say("Schedules run for as long as this does. Stop it with Ctrl-C.")
                if shown[1]:
                    say(shown[1])
                while dagster.poll() is None:
                    time.sleep(SECONDS_BETWEEN_LOOKS)
                    wanted = _outline(study, instance)
                    if wanted != shown and _ask(address, "mutation { reloadWorkspace { __typename } }"):
                        say(wanted[1] or "The study has changed, and Dagster has reloaded it.")
                        shown = wanted
                raise StudyError("Dagster stopped, with the error above.")
            finally:
                dagster.terminate()


def _outline(study: Path, instance: dg.DagsterInstance) -> tuple[str, str]:
    """What Dagster should hold, or else the study's mistake."""
    try:
        state = look(study, instance)
    except (StudyError, StorageError, OSError) as error:
        return "", str(error)
    return outline(state.study, state.graph), ""


def _ask(address: str, query: str) -> bool:
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        try:
            return session.post(f"{address}/graphql", json={"query": query}, timeout=120).ok
        except requests.RequestException:
            return False
