"""Keeping a study fresh: marking what its files have outdated, and running it on a schedule or when they change."""

import json
import os
from pathlib import Path

import dagster as dg
from tzlocal import get_localzone_name

from tellshow_assets.core.digests import digest, file_stamps
from tellshow_assets.core.errors import StorageError, StudyError
from tellshow_assets.core.folders import PRIVATE, READING_COPY, REPORT, files_under
from tellshow_assets.defs.events import observe_sources, reconcile
from tellshow_assets.defs.resources import RECHECK_TAG, live_runs
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.settings import Refresh
from tellshow_assets.pipeline.state import State
from tellshow_assets.pipeline.study import Study, load_study

JOB = "refresh"
SCHEDULE, WATCH, MARK = "scheduled_refresh", "changed_files", "mark_unsynced"
SECONDS_BETWEEN_LOOKS = 5
_LAST_LOOK: dict[Path, tuple[str, State]] = {}
_ON, _OFF = dg.DefaultSensorStatus.RUNNING, dg.DefaultSensorStatus.STOPPED


def outline(study: Study, graph: Graph) -> str:
    """A fingerprint of what Dagster holds on to. Each run reads the study anew, so all else needs no reload."""
    stages = [(stage.name, stage.description, stage.sources, stage.step) for stage in graph.stages.values()]
    return digest(stages, graph.needs, study.settings.refresh)


def look(folder: Path, instance: dg.DagsterInstance) -> State:
    """Tell Dagster how the study stands now. While no file or run changes, that takes next to no time."""
    live, (before, state) = [run.run_id for run in live_runs(instance)], _LAST_LOOK.get(folder, ("", None))
    pages = [folder / REPORT, folder / READING_COPY]
    reports = tuple(f"{page.parent.as_posix()}/" for page in (REPORT, READING_COPY))
    files = [path for name, path in files_under(folder).items() if not name.startswith(reports)]
    files += state.study.named_files if state else ()
    if not live:  # a run writes these all the time, and needs the cores
        files += [*(folder / PRIVATE).glob("working.duckdb*"), *pages]
    now = digest(file_stamps(files), live, instance.root_directory)
    if not state or now != before:
        study = load_study(folder)
        check_cron(study.settings.refresh)
        state = State(study, study_graph(study))
        (observe_sources if live else reconcile)(instance, state)  # a run tells Dagster of its own stages
        _LAST_LOOK[folder] = now, state
    return state


def check_cron(settings: Refresh) -> None:
    try:
        dg.ScheduleDefinition(name=SCHEDULE, job_name=JOB, cron_schedule=settings.cron or "0 3 * * *")
    except dg.DagsterInvalidDefinitionError as error:
        raise StudyError(
            f"study.toml has a mistake. refresh.cron: Dagster can't follow {settings.cron!r}. "
            'Give minute, hour, day, month and weekday, as in "0 3 * * *".'
        ) from error


def follow_settings(instance: dg.DagsterInstance) -> None:
    """Forget how the UI's switches were set, so that study.toml decides again."""
    for each in instance.all_instigator_state():
        if each.instigator_name in (SCHEDULE, WATCH, MARK) and each.status.value in ("RUNNING", "STOPPED"):
            instance.delete_instigator_state(each.instigator_origin_id, each.selector_id)


def automation(study: Study, graph: Graph) -> dg.Definitions:
    settings, loaded = study.settings.refresh, outline(study, graph)
    check_cron(settings)

    def reason_to_wait(instance: dg.DagsterInstance) -> tuple[dg.SkipReason | None, str]:
        """And a fingerprint of the study's files and settings."""
        try:
            state = look(study.folder, instance)
        except (StudyError, StorageError) as error:
            return dg.SkipReason(str(error)), ""
        now = digest(list(state.versions.values()))
        if outline(state.study, state.graph) != loaded:
            return dg.SkipReason("The study's graph has changed. Under `dagster dev`, choose Reload definitions."), now
        return dg.SkipReason("A run is waiting or working already.") if live_runs(instance) else None, now

    @dg.sensor(name=MARK, minimum_interval_seconds=SECONDS_BETWEEN_LOOKS, default_status=_ON)
    def mark(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Marks what the study's files and settings have outdated. It runs nothing."""
        if context.cursor not in (None, digest(settings)):
            follow_settings(context.instance)
        context.update_cursor(digest(settings))
        return reason_to_wait(context.instance)[0] or dg.SkipReason("The marks are up to date.")

    status = _ON if settings.watch else _OFF

    @dg.sensor(name=WATCH, job_name=JOB, minimum_interval_seconds=SECONDS_BETWEEN_LOOKS, default_status=status)
    def watch(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Refreshes the study once its files have changed and are completely written."""
        seen, refreshed = json.loads(context.cursor or "[null, null]")
        reason, files = reason_to_wait(context.instance)
        now = digest(files, os.getpid())  # a new start also resumes a refresh that was cut short
        if now == refreshed:
            reason = dg.SkipReason("No file has changed.")
        elif now != seen:
            reason = dg.SkipReason("Files have changed, and may still be being written.")
        context.update_cursor(json.dumps([now, refreshed if reason else now]))
        return reason or dg.RunRequest()

    if not settings.cron:
        return dg.Definitions(sensors=[mark, watch])

    @dg.schedule(
        settings.cron,
        name=SCHEDULE,
        job_name=JOB,
        execution_timezone=settings.timezone or get_localzone_name(),
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def schedule(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Asks remote sources for changes, then reads, retells, models and publishes what is new."""
        return reason_to_wait(context.instance)[0] or dg.RunRequest(tags={RECHECK_TAG: "true"})

    return dg.Definitions(sensors=[mark, watch], schedules=[schedule])
