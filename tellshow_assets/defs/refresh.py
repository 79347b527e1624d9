"""Keeping a study fresh: on a schedule, and when its files change."""

import json
from typing import Any

import dagster as dg
from tzlocal import get_localzone_name

from tellshow_assets.corpus.shelf import files_under
from tellshow_assets.defs.resources import RECHECK_TAG, live_runs
from tellshow_assets.digests import digest, file_stamps
from tellshow_assets.folders import RESULTS
from tellshow_assets.study import Study

SECONDS_BETWEEN_LOOKS = 10
_BUSY = "A run is waiting or working already."


def schedules(study: Study, job: Any) -> list[dg.ScheduleDefinition]:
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
        return dg.SkipReason(_BUSY) if live_runs(context.instance) else dg.RunRequest(tags={RECHECK_TAG: "true"})

    return [scheduled_refresh]


def file_sensor(study: Study, job: Any) -> dg.SensorDefinition:
    status = dg.DefaultSensorStatus

    @dg.sensor(
        job=job,
        minimum_interval_seconds=SECONDS_BETWEEN_LOOKS,
        default_status=status.RUNNING if study.settings.refresh.watch else status.STOPPED,
        description="Refreshes the study once its files have changed and are completely written.",
    )
    def changed_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        seen, refreshed = json.loads(context.cursor or "[null, null]")
        files = [path for name, path in files_under(study.folder).items() if not name.startswith(f"{RESULTS.parent}/")]
        now = digest(file_stamps([*files, *study.named_files]))
        context.update_cursor(json.dumps([now, refreshed]))
        if now == refreshed:
            return dg.SkipReason("No file has changed.")
        if now != seen:
            return dg.SkipReason("Files have changed, and may still be being written.")
        if live_runs(context.instance):
            return dg.SkipReason(_BUSY)
        context.update_cursor(json.dumps([now, now]))
        return dg.RunRequest()

    return changed_files
