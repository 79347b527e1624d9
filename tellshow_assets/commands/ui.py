"""`tellshow ui`: Dagster's UI and daemon for one study, on this machine only."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import dagster as dg
import requests

from tellshow_assets.commands.terminal import plain
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import REPORT
from tellshow_assets.defs.home import dagster_home, open_instance
from tellshow_assets.defs.refresh import files_state, outline
from tellshow_assets.defs.resources import live_runs
from tellshow_assets.pipeline.study import Study, load_study

HOST = "127.0.0.1"
SECONDS_BETWEEN_LOOKS = 1
_WORKSPACE = "load_from: [{python_module: {module_name: tellshow_assets.definitions, location_name: tellshow}}]"


def ui(study: str | None, port: int) -> None:
    loaded = load_study(study)
    shown = outline(loaded)  # a mistake in the study reads better here than on Dagster's error page
    _require_free(port)
    home, address = str(dagster_home(loaded)), f"http://{HOST}:{port}"
    environment = os.environ | {"TELLSHOW_STUDY": str(loaded.folder), "DAGSTER_HOME": home}
    command = [sys.executable, "-W", "ignore", "-m", "dagster", "dev", "--host", HOST, "--port", str(port)]
    command += ["--log-level", "error", "--code-server-log-level", "error"]
    print("Starting Dagster", flush=True)
    # Dagster imports from its working folder and reads a .env there, so it gets one of its own.
    with tempfile.TemporaryDirectory() as folder, open_instance(loaded) as instance:
        Path(folder, "workspace.yaml").write_text(_WORKSPACE, encoding="utf-8")
        # A shell's `&` has Ctrl-C ignored, and a Dagster that inherits that can't be stopped.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with subprocess.Popen(command, env=environment, cwd=folder) as dagster:
            try:
                with suppress(KeyboardInterrupt):
                    _attend(dagster, _Reloader(loaded, shown, address), instance)
                    raise StudyError("Dagster stopped, with the error above.")
            finally:
                dagster.terminate()


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise StudyError(f"Port {port} is taken, or can't be used. Choose another with --port.") from error


class _Reloader:
    """Keeps Dagster's graph and schedule in step with the study, whose files decide both."""

    def __init__(self, study: Study, shown: str, address: str) -> None:
        self.study, self.address = study, address
        self._shown, self._files = shown, ""

    def is_up(self) -> bool:
        return self._ask("{ version }")

    def look(self) -> None:
        files = files_state(self.study)
        if files == self._files:
            return
        try:
            wanted = outline(load_study(self.study.folder))
        except StudyError as error:
            print(plain(f"tellshow: {error}"), file=sys.stderr, flush=True)
            wanted = self._shown
        if wanted != self._shown:
            if not self._ask("mutation { reloadWorkspace { __typename } }"):
                return
            print("The study has changed, and Dagster has reloaded it.", flush=True)
        self._files, self._shown = files, wanted

    def _ask(self, query: str) -> bool:
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            try:
                return session.post(f"{self.address}/graphql", json={"query": query}, timeout=120).ok
            except requests.RequestException:
                return False


def _attend(dagster: subprocess.Popen[bytes], reloader: _Reloader, instance: dg.DagsterInstance) -> None:
    is_up = False
    while dagster.poll() is None:
        if is_up:
            reloader.look()
            live_runs(instance)  # so that a killed run doesn't hold up the queue
        elif is_up := reloader.is_up():
            print(f"Open {reloader.address}/asset-groups and choose Materialize all.")
            print(f"When that run has ended, read {(reloader.study.folder / REPORT).as_uri()}")
            print("Schedules run for as long as this does. Stop it with Ctrl-C.", flush=True)
        time.sleep(SECONDS_BETWEEN_LOOKS)
