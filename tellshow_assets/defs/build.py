"""Study in, Definitions out. The UI, the command line and the tests all start here."""

from collections.abc import Collection
from pathlib import Path

import dagster as dg

from tellshow_assets.core.errors import StudyError, causes
from tellshow_assets.defs.assets import step_assets
from tellshow_assets.defs.failures import show_traces
from tellshow_assets.defs.home import open_instance
from tellshow_assets.defs.refresh import JOB, automation
from tellshow_assets.defs.resources import RECHECK_TAG, gpu_resource, run_resource
from tellshow_assets.defs.specs import source_spec
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.plugins import load_plugins
from tellshow_assets.pipeline.preview import escaped
from tellshow_assets.pipeline.study import Study, load_study

MISTAKE = "the_study_has_a_mistake"


def build_defs(study: Study) -> dg.Definitions:
    graph = study_graph(study)
    ours = [step_assets(graph, names) for names in graph.steps(graph.stages)]
    theirs = dg.load_assets_from_modules(load_plugins(), include_specs=True)
    definitions = dg.Definitions(
        assets=[*map(source_spec, graph.sources(graph.stages)), *ours, *theirs],
        asset_checks=dg.load_asset_checks_from_modules(load_plugins()),
        jobs=[dg.define_asset_job(JOB, description="Bring every asset up to date, and publish.")],
        resources={"run": run_resource(study, graph), "gpu": gpu_resource},
        # A process for each step would cost seconds each, and the heavy steps use every core already.
        executor=dg.in_process_executor,
    )
    return dg.Definitions.merge(definitions, automation(study, graph))


def defs_or_mistake(folder: Path) -> dg.Definitions:
    """A code location that fails to load would leave the UI empty, with no word of why."""
    try:
        load_plugins()
        return build_defs(load_study(folder))
    except StudyError as error:
        message = str(error)

    @dg.asset(name=MISTAKE, description=escaped(message.split(" has a mistake. ")[-1]))
    def mistake() -> None:
        show_traces(False)
        raise dg.Failure(message)

    return dg.Definitions(assets=[mistake], jobs=[dg.define_asset_job(JOB)], executor=dg.in_process_executor)


def materialize(study: Study, names: Collection[str] | None, *, recheck: bool = False) -> None:
    """These assets, or else all, in this process. Errors are raised as our own."""
    job = build_defs(study).resolve_job_def(JOB)
    with open_instance(study.folder) as instance:
        try:
            job.execute_in_process(
                instance=instance,
                asset_selection=[dg.AssetKey(name) for name in names] if names else None,
                tags={RECHECK_TAG: "true"} if recheck else None,
                run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            )
        except Exception as error:
            failure = next((cause for cause in causes(error) if isinstance(cause, dg.Failure)), None)
            if failure and failure.__context__:
                raise failure.__context__ from failure.__context__.__cause__
            raise
        finally:
            show_traces(True)
