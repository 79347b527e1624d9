"""What the assets share: the run over the study's stores, and this machine's GPUs."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

import dagster as dg
import psutil

from tellshow_assets.core.errors import StorageError, StudyError
from tellshow_assets.defs.events import observe_sources, reconcile
from tellshow_assets.defs.failures import plainly, show_traces
from tellshow_assets.defs.home import forget_old_runs
from tellshow_assets.lm.gpus import Card, find_cards
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.publishing import publish
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.study import Study

PROCESS_TAG = "tellshow/process"
RECHECK_TAG = "tellshow/recheck"
SECONDS_TO_START = 300
_UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")]


def run_resource(study: Study, graph: Graph) -> dg.ResourceDefinition:
    @dg.resource(description="The study's working database and cache, held by one run at a time.")
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.run and context.instance
        instance, run_id, keys = context.instance, context.run.run_id, context.run.asset_selection
        instance.add_run_tags(run_id, {PROCESS_TAG: f"{run_id[:8]} {_process_name(os.getpid())}"})
        live_runs(instance)
        is_whole = not (keys or context.run.asset_check_selection)  # a run of everything has no selection
        names = [name for name in graph.stages if is_whole or dg.AssetKey(name) in (keys or ())]
        with plainly():
            run = Run(study, graph, names, recheck=RECHECK_TAG in context.run.tags)
        show_traces(not run.left)
        with run:
            forget_old_runs(study.folder, instance)
            observe_sources(instance, run.state)
            yield run
            if not all(isinstance(failure, StudyError) for failure in run.failures):
                return  # it was stopped, or can't write
            if run.failures and names and study.results.exists():
                with suppress(StudyError, StorageError, OSError):  # one message is enough
                    publish(run)
            reconcile(instance, run.state)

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
