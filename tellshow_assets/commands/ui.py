"""`tellshow ui`: Dagster's UI and daemon for one study, and its report, on this machine only."""

import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

import uvicorn
from starlette.routing import Mount, Router
from starlette.staticfiles import StaticFiles

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import READING_COPY, REPORT, study_folder
from tellshow_assets.core.progress import plain
from tellshow_assets.defs.home import open_instance
from tellshow_assets.defs.specs import REPORT_ADDRESS
from tellshow_assets.defs.ui import started_dagster

HOST = "127.0.0.1"


def ui(study: str | None, port: int) -> None:
    folder = study_folder(study)
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise StudyError(f"Port {port} is taken, or can't be used. Choose another with --port.") from error
    os.environ[REPORT_ADDRESS] = _serve_report(folder)
    # A shell's `&` has Ctrl-C ignored, and a Dagster that inherits that can't be stopped.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    print("Starting Dagster", flush=True)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory() as empty,
        chdir(empty),  # Dagster imports from its working folder, and reads a .env there
        open_instance(folder) as instance,
        _output_to(Path(instance.root_directory, "ui.log")) as say,
        started_dagster(folder, instance) as dagster,
    ):
        _serve(dagster.app, listener)
        say(f"Open http://{HOST}:{port}/asset-groups and choose Materialize all.")
        say(f"When that run has ended, read {os.environ[REPORT_ADDRESS]}")
        say(f"That copy is for you alone. The report to pass on is {folder / REPORT.parent}")
        say("Schedules run for as long as this does. Stop it with Ctrl-C.")
        dagster.follow_study(say)
    print("Stopped. If a run was working, the next one goes on from there.")


def _serve(app: Any, listener: socket.socket) -> None:
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()


def _serve_report(study: Path) -> str:
    """Browsers follow no link from a page to a file. The address can't be guessed, since the report has the books."""
    listener, secret = socket.create_server((HOST, 0)), secrets.token_urlsafe(16)
    files = StaticFiles(directory=(study / READING_COPY).parent, check_dir=False)
    files.config_checked = True  # the folder may come later
    _serve(Router([Mount(f"/{secret}", files)]), listener)
    return f"http://{HOST}:{listener.getsockname()[1]}/{secret}/{READING_COPY.name}"


@contextmanager
def _output_to(path: Path) -> Iterator[Callable[[str], None]]:
    """Dagster's processes write their logs and stack traces there. Gives a way to the terminal."""
    with path.open("w") as log, os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="replace") as terminal:
        errors = os.dup(2)
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
        try:
            yield lambda text: print(plain(text), file=terminal, flush=True)
        finally:
            sys.stdout.flush()
            os.dup2(terminal.fileno(), 1)
            os.dup2(errors, 2)
