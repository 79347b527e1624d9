"""A study as Dagster sees it, by Dagster's own judgement of what is unsynced."""

from contextlib import nullcontext

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from tellshow_assets.defs.build import build_defs
from tellshow_assets.defs.failures import show_traces
from tellshow_assets.defs.refresh import JOB, look
from tellshow_assets.pipeline.study import load_study
from tellshow_assets_tests.faults.runs import no_report, quickly
from tellshow_assets_tests.studies import query

RESULTS = {"published", "report"}  # the assets that `freshness` can't list, since they hold it
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class View:
    def __init__(self, folder):
        self.folder, self.instance = folder, dg.DagsterInstance.ephemeral()
        self.reload()

    def reload(self):
        """What `tellshow ui` does after an edit."""
        self.state = look(self.folder, self.instance)
        self.definitions = build_defs(load_study(self.folder))
        self.graph = self.definitions.resolve_asset_graph()
        self.assets = sorted(key.path[0] for key in self.graph.materializable_asset_keys)
        return self

    def unsynced(self):
        """By asset, the names of what Dagster gives as causes."""
        resolver = CachingStaleStatusResolver(self.instance, self.graph, LoadingContextForTest(self.instance))
        keys = [key for key in self.graph.materializable_asset_keys if resolver.get_status(key) != StaleStatus.FRESH]
        causes = {key.path[0]: resolver.get_stale_root_causes(key) for key in keys}
        return {name: {cause.asset_key.to_user_string() for cause in own} for name, own in causes.items()}

    def run(self, names=None, *, checks=None, report=False):
        """As the UI does it: a step that fails doesn't stop the others."""
        job = self.definitions.resolve_job_def(JOB)
        if checks:
            keys = {key for key in self.graph.asset_check_keys if key.asset_key.path[0] in checks}
            job = job.get_subset(asset_selection=set(), asset_check_selection=keys)
        selection = [dg.AssetKey(name) for name in names] if names else None
        with quickly(), nullcontext() if report else no_report():
            result = job.execute_in_process(QUIET, self.instance, asset_selection=selection, raise_on_error=False)
        show_traces(True)
        return result


def rebuilt(result):
    events = (event.materialization for event in result.get_asset_materialization_events())
    return {event.asset_key.path[0] for event in events if event.metadata["work"].value == "rebuilt"}


def failures(result):
    return [event.event_specific_data.error for event in result.get_step_failure_events()]


def out_of_date(folder):
    return {asset for (asset,) in query(folder, "SELECT asset FROM freshness WHERE status = 'out of date'")}
