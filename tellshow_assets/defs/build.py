"""Study in, Definitions out. The UI, the command line and the tests all start here."""

import dagster as dg

from tellshow_assets.defs.assets import published_asset, stage_assets
from tellshow_assets.defs.graph import study_stages
from tellshow_assets.defs.refresh import file_sensor, outline, schedules
from tellshow_assets.defs.report import report_asset
from tellshow_assets.defs.resources import gpu_resource, run_resource
from tellshow_assets.pipeline.study import Study

JOB = "refresh"


def build_defs(study: Study) -> dg.Definitions:
    stages, loaded = study_stages(study), outline(study)
    job = dg.define_asset_job(JOB, description="Bring every asset up to date, and publish.")
    published = published_asset(study, stages)
    return dg.Definitions(
        assets=[*stage_assets(study, stages), published, report_asset(study, published)],
        jobs=[job],
        schedules=schedules(study, job, loaded),
        sensors=[file_sensor(study, job, loaded)],
        resources={"run": run_resource(study, stages), "gpu": gpu_resource},
        # A process for each step would cost seconds each, and the heavy steps use every core already.
        executor=dg.in_process_executor,
    )
