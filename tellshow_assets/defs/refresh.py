"""Keeping a study fresh: on a schedule, and when its files change."""

import json
import os
from typing import Any

import dagster as dg
from tzlocal import get_localzone_name

from tellshow_assets.core.digests import digest, file_stamps
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import RESULTS, files_under
from tellshow_assets.defs.graph import study_stages
from tellshow_assets.defs.resources import RECHECK_TAG, live_runs
from tellshow_assets.pipeline.study import Study, load_study

SECONDS_BETWEEN_LOOKS = 5


def outline(study: Study) -> str:
    """A fingerprint of what Dagster holds on to: the graph, the schedule and the sensor.

    Each run reads the study anew, so other settings may change without a reload.
    """
    graph = [
        (stage.name, stage.group, stage.description, stage.needs, stage.checks, stage.warnings, stage.step)
        for stage in study_stages(study)
    ]
    return digest(graph, study.settings.refresh, study.named_files)


def files_state(study: Study) -> str:
    """A fingerprint that changes with any of the user's files."""
    files = [path for name, path in files_under(study.folder).items() if not name.startswith(f"{RESULTS.parent}/")]
    return digest(file_stamps([*files, *study.named_files]))


def schedules(study: Study, job: Any, loaded: str) -> list[dg.ScheduleDefinition]:
    """`loaded` is the outline that the job was made from."""
    settings = study.settings.refresh
    if not settings.cron:
        return []

    @dg.schedule(
        cron_schedule=settings.cron,
        job=job,
        execution_timezone=settings.timezone or get_localzone_name(),
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Asks remote sources for changes, then reads, retells, models and publishes what is new.",
    )
    def scheduled_refresh(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        return _reason_to_wait(study, loaded, context.instance) or dg.RunRequest(tags={RECHECK_TAG: "true"})

    return [scheduled_refresh]


def file_sensor(study: Study, job: Any, loaded: str) -> dg.SensorDefinition:
    status = dg.DefaultSensorStatus

    @dg.sensor(
        job=job,
        minimum_interval_seconds=SECONDS_BETWEEN_LOOKS,
        default_status=status.RUNNING if study.settings.refresh.watch else status.STOPPED,
        description="Refreshes the study once its files have changed and are completely written.",
    )
    def changed_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        seen, refreshed = json.loads(context.cursor or "[null, null]")
        now = digest(files_state(study), os.getpid())  # a new start also resumes a refresh that was cut short
        context.update_cursor(json.dumps([now, refreshed]))
        if now == refreshed:
            return dg.SkipReason("No file has changed.")
        if now != seen:
            return dg.SkipReason("Files have changed, and may still be being written.")
        if reason := _reason_to_wait(study, loaded, context.instance):
            return reason
        context.update_cursor(json.dumps([now, now]))
        return dg.RunRequest()

    return changed_files


def _reason_to_wait(study: Study, loaded: str, instance: dg.DagsterInstance) -> dg.SkipReason | None:
    try:
        if outline(load_study(study.folder)) != loaded:
            return dg.SkipReason("The study's graph has changed. Under `dagster dev`, choose Reload definitions.")
    except StudyError as error:
        return dg.SkipReason(str(error))
    return dg.SkipReason("A run is waiting or working already.") if live_runs(instance) else None
