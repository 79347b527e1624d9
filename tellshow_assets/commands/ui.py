"""`tellshow ui`: Dagster's UI and daemon for one study, on this machine only."""

import secrets
import socket
import threading
from pathlib import Path

import uvicorn
from starlette.routing import Mount, Router
from starlette.staticfiles import StaticFiles

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import REPORT, study_folder
from tellshow_assets.core.progress import plain
from tellshow_assets.defs.ui import HOST, serve
from tellshow_assets.pipeline.plugins import load_plugins


def ui(study: str | None, port: int, plugins: list[str] | None) -> None:
    folder = study_folder(study)
    load_plugins(plugins)
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise StudyError(f"Port {port} is taken, or can't be used. Choose another with --port.") from error
    serve(folder, port, _serve_report(folder), say=lambda text: print(plain(text), flush=True))


def _serve_report(study: Path) -> str:
    """Browsers follow no link from a page to a file. The address can't be guessed, since the report has the books."""
    listener, secret = socket.create_server((HOST, 0)), secrets.token_urlsafe(16)
    files = StaticFiles(directory=(study / REPORT).parent, check_dir=False)
    files.config_checked = True  # the folder may come later
    server = uvicorn.Server(uvicorn.Config(Router([Mount(f"/{secret}", files)]), log_level="critical"))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    return f"http://{HOST}:{listener.getsockname()[1]}/{secret}/{REPORT.name}"
