"""`tellshow run`: materialize through Dagster, then say what was found."""

import dagster as dg

from tellshow_assets.commands.summary import summarize
from tellshow_assets.commands.terminal import showing_progress
from tellshow_assets.core.progress import log
from tellshow_assets.defs.assets import PUBLISHED
from tellshow_assets.defs.build import JOB, build_defs
from tellshow_assets.defs.graph import UNTIL
from tellshow_assets.defs.home import open_instance
from tellshow_assets.defs.resources import RECHECK_TAG
from tellshow_assets.pipeline.study import load_study


def run(study: str | None, until: str | None, recheck: bool) -> None:
    loaded = load_study(study)
    definitions = build_defs(loaded)
    selection = None
    if until:
        specs = definitions.resolve_all_asset_specs()
        selection = [dg.AssetKey(PUBLISHED), *(spec.key for spec in specs if spec.group_name in UNTIL[until])]
    with showing_progress(), open_instance(loaded) as instance:
        if advice := loaded.advice:
            log.warning(advice)
        definitions.resolve_job_def(JOB).execute_in_process(
            instance=instance,
            asset_selection=selection,
            tags={RECHECK_TAG: "true"} if recheck else None,
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
        )
    print(summarize(loaded.folder))
