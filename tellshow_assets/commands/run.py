"""`tellshow run`: materialize through Dagster, then say what was found."""

import os

from tellshow_assets.commands.summary import summarize
from tellshow_assets.core.progress import log, showing_progress
from tellshow_assets.pipeline import catalogue
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.plugins import load_plugins
from tellshow_assets.pipeline.publishing import publish
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.study import Study, load_study


def run(study: str | None, until: str | None, recheck: bool) -> None:
    has_plugins, loaded = bool(load_plugins()), load_study(study)
    if has_plugins:
        os.environ["TELLSHOW_STUDY"] = str(loaded.folder)  # as in the UI, so that users' assets find the study
    graph = catalogue.study_graph(loaded)
    names = catalogue.until(graph, until) if until else None
    with showing_progress():
        if loaded.advice:
            log.warning(loaded.advice)
        # Only Dagster knows users' own assets, and whether it can follow a schedule.
        if has_plugins or loaded.settings.refresh.cron or not _had_nothing_to_do(loaded, graph, names):
            from tellshow_assets.defs.build import materialize

            materialize(loaded, names, recheck=recheck)
    print(summarize(loaded.folder))


def _had_nothing_to_do(study: Study, graph: Graph, names: list[str] | None) -> bool:
    """Starting Dagster would then take most of the time."""
    with Run(study, graph, names or graph.stages) as run:
        if run.due:
            return False
        run.refresh_all()
        publish(run)
    return True
