"""What the assets share: the run over the study's stores, and this machine's GPUs."""

import os
from collections.abc import Iterator, Sequence

import dagster as dg
import psutil

from tellshow_assets.defs.assets import PUBLISHED
from tellshow_assets.lm.gpus import Card, find_cards
from tellshow_assets.study import Study
from tellshow_assets.warehouse.stages import Run, Stage

PROCESS_TAG = "tellshow/process"
RECHECK_TAG = "tellshow/recheck"
_UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")]


def run_resource(study: Study, stages: Sequence[Stage]) -> dg.ResourceDefinition:
    @dg.resource(description="The study's working database and cache, held by one run at a time.")
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.run and context.instance
        context.instance.add_run_tags(context.run.run_id, {PROCESS_TAG: _process_name(os.getpid())})
        live_runs(context.instance)
        chosen = context.run.asset_selection
        names = [*(stage.name for stage in stages), PUBLISHED] if chosen is None else [key.path[0] for key in chosen]
        with Run(study.private, stages, names) as run:
            run.recheck = RECHECK_TAG in context.run.tags
            yield run

    return run


@dg.resource(description="This machine's NVIDIA cards. A step locks those that it uses until it ends or is killed.")
def gpu_resource() -> list[Card]:
    return find_cards()


def live_runs(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    """The runs that are waiting or working. One that was killed would look so for ever, and is marked failed."""
    live = []
    for run in instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED)):
        process = run.tags.get(PROCESS_TAG)
        if process and process != _process_name(int(process.split()[0])):
            instance.report_run_failed(run, "The run's process was killed. The next run goes on where it stopped.")
        else:
            live.append(run)
    return live


def _process_name(pid: int) -> str:
    """With its start, since a process's number is used again."""
    try:
        process = psutil.Process(pid)
        return "" if process.status() == psutil.STATUS_ZOMBIE else f"{pid} {process.create_time():.0f}"
    except psutil.Error:
        return ""
