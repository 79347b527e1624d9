"""What the assets share: the run over the study's stores, and this machine's GPUs."""

import os
import time
from collections.abc import Iterator, Sequence

import dagster as dg
import psutil

from tellshow_assets.defs.assets import PUBLISHED
from tellshow_assets.defs.home import forget_old_runs
from tellshow_assets.lm.gpus import Card, find_cards
from tellshow_assets.pipeline.run import Run, Stage
from tellshow_assets.pipeline.study import Study

PROCESS_TAG = "tellshow/process"
RECHECK_TAG = "tellshow/recheck"
SECONDS_TO_START = 300
_UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")]


def run_resource(study: Study, stages: Sequence[Stage]) -> dg.ResourceDefinition:
    @dg.resource(description="The study's working database and cache, held by one run at a time.")
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.run and context.instance
        run_id = context.run.run_id
        context.instance.add_run_tags(run_id, {PROCESS_TAG: f"{run_id[:8]} {_process_name(os.getpid())}"})
        live_runs(context.instance)
        names = [key.path[0] for key in context.run.asset_selection or ()]
        if not (names or context.run.asset_check_selection):  # a run of everything has no selection
            names = [*(stage.name for stage in stages), PUBLISHED]
        with Run(study.private, stages, names) as run:
            forget_old_runs(study, context.instance)
            run.recheck = RECHECK_TAG in context.run.tags
            yield run

    return run


@dg.resource(description="This machine's NVIDIA cards. A step locks those that it uses until it ends or is killed.")
def gpu_resource() -> list[Card]:
    return find_cards()


def live_runs(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    """The runs that are waiting or working. One that was killed would look so for ever, and is marked failed."""
    live = []
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        run = record.dagster_run
        if _was_killed(run, time.time() - record.update_timestamp.timestamp()):
            instance.report_run_failed(run, "The run's process was killed. The next run goes on where it stopped.")
        else:
            live.append(run)
    return live


def _was_killed(run: dg.DagsterRun, seconds_unchanged: float) -> bool:
    owner, _, process = run.tags.get(PROCESS_TAG, "").partition(" ")
    if owner == run.run_id[:8]:  # a re-execution starts with the tags of the run before it
        return process != _process_name(int(process.split()[0]))
    return run.status != dg.DagsterRunStatus.QUEUED and seconds_unchanged > SECONDS_TO_START


def _process_name(pid: int) -> str:
    """With its start, since a process's number is used again."""
    try:
        process = psutil.Process(pid)
        return "" if process.status() == psutil.STATUS_ZOMBIE else f"{pid} {process.create_time():.0f}"
    except psutil.Error:
        return ""
