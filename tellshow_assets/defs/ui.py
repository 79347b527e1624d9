"""Dagster's UI and daemon in this process, kept in step with the study."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import ModuleTarget
from dagster._daemon.controller import DagsterDaemonController, create_daemons_from_instance
from dagster_webserver.webserver import DagsterWebserver
from starlette.requests import Request
from starlette.responses import HTMLResponse

from tellshow_assets.core.errors import StorageError, StudyError
from tellshow_assets.defs.refresh import follow_settings, look, outline
from tellshow_assets.defs.resources import live_runs
from tellshow_assets.pipeline.publishing import publish
from tellshow_assets.pipeline.run import Run

SECONDS_BETWEEN_LOOKS = 1
SECONDS_TO_STOP = 10
# Dagster keeps these choices in the browser alone. From left to right, a laptop's screen makes the graph too small.
# A closed group shows no mark, so the one is open that every change reaches.
_FIRST_VISIT = """
localStorage["asset-graph-direction"] ??= '"vertical"';
localStorage["asset-node-facets"] ??= '["description", "unsynced-tag", "checks", "status"]';
localStorage["asset-graph-open-graph-nodes-global-__GLOBAL__"] ??= '{"expanded": "global@global:results"}';
"""


class _Webserver(DagsterWebserver):
    def index_html_endpoint(self, request: Request) -> HTMLResponse:
        page = super().index_html_endpoint(request)
        nonce = re.findall(r"'nonce-(\w+)'", page.headers["content-security-policy"])[0]
        content = page.body.decode().replace("</head>", f'<script nonce="{nonce}">{_FIRST_VISIT}</script></head>', 1)
        return HTMLResponse(
            content, headers={name: each for name, each in page.headers.items() if "length" not in name}
        )


class Dagster:
    def __init__(self, study: Path, workspace: WorkspaceProcessContext, shown: tuple[str, str]) -> None:
        self._study, self._workspace, self._shown = study, workspace, shown
        self._marked: dict[str, str] | None = None
        self.app: Any = _Webserver(workspace, live_data_poll_rate=2000).create_asgi_app()

    def follow_study(self, say: Callable[[str], None]) -> None:
        """For ever: mark what is out of date, and reload when the graph changes or a mistake comes or goes."""
        if self._shown[1]:
            say(self._shown[1])
        while True:
            time.sleep(SECONDS_BETWEEN_LOOKS)
            self._mark_results()
            if (wanted := _outline(self._study, self._workspace.instance)) != self._shown:
                self._workspace.reload_workspace()
                self._shown = wanted
                say(wanted[1] or "The study has changed, and Dagster has reloaded it.")

    def _mark_results(self) -> None:
        """So that the database and the report tell of an edit too."""
        instance = self._workspace.instance
        with suppress(StudyError, StorageError, OSError):  # the next run will say it
            state = look(self._study, instance)
            reasons = {name: reason for name, reason in state.reasons().items() if name in state.graph.built}
            if reasons != self._marked and state.receipts and state.study.results.exists() and not live_runs(instance):
                self._marked = reasons
                with Run(state.study, state.graph, ()) as run:
                    publish(run)


@contextmanager
def started_dagster(study: Path, instance: dg.DagsterInstance) -> Iterator[Dagster]:
    """The runs that it has started end with it."""
    os.environ.update(TELLSHOW_STUDY=str(study), DAGSTER_HOME=instance.root_directory)
    follow_settings(instance)
    shown = _outline(study, instance)
    target = ModuleTarget("tellshow_assets.definitions", None, None, "tellshow")
    with ExitStack() as stack:
        workspace = stack.enter_context(WorkspaceProcessContext(instance, target, version=dg.__version__))
        stack.callback(_stop_runs, instance)
        daemons = [stack.enter_context(daemon) for daemon in create_daemons_from_instance(instance)]
        stack.enter_context(DagsterDaemonController(workspace, daemons))
        yield Dagster(study, workspace, shown)


def _stop_runs(instance: dg.DagsterInstance) -> None:
    def own() -> list[str]:
        return [run.run_id for run in live_runs(instance) if ".dagster/grpc_info" in run.tags]

    for run_id in own():
        with suppress(dg.DagsterError):  # Ctrl-C has reached its process already
            instance.run_launcher.terminate(run_id)
    deadline = time.monotonic() + SECONDS_TO_STOP
    while own() and time.monotonic() < deadline:
        time.sleep(0.2)


def _outline(study: Path, instance: dg.DagsterInstance) -> tuple[str, str]:
    """What Dagster should hold, or else the study's mistake."""
    try:
        state = look(study, instance)
    except (StudyError, StorageError, OSError) as error:
        return "", str(error)
    return outline(state.study, state.graph), ""
