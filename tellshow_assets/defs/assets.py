"""The steps that materialize and check a study's assets."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log
from tellshow_assets.defs.events import check_results, stage_metadata, version_tags
from tellshow_assets.defs.failures import plainly, show_traces
from tellshow_assets.defs.specs import check_specs, stage_spec
from tellshow_assets.pipeline.charts import key_chart
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.inputs import Shared
from tellshow_assets.pipeline.publishing import PUBLISHED, REPORT, publish
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stage import Step

Results = Iterator[dg.MaterializeResult | dg.AssetCheckResult]
BEFORE_USERS_ASSETS = 2  # a priority, so that theirs find the results published


def step_assets(graph: Graph, names: list[str]) -> dg.AssetsDefinition:
    stages = [graph.stages[name] for name in names]
    step = stages[0].step or Step(names[0])

    @dg.multi_asset(
        name=step.name,
        specs=[stage_spec(graph, stage) for stage in stages],
        check_specs=[spec for stage in stages for spec in check_specs(stage)],
        can_subset=True,
        required_resource_keys={"run", "gpu"} if step.needs_gpu else {"run"},
        pool="gpu" if step.needs_gpu else None,
        op_tags={"dagster/priority": BEFORE_USERS_ASSETS + step.goes_first - (stages[0].build is None)},
    )
    def materialize(context: dg.AssetExecutionContext) -> Results:
        run: Run = context.resources.run
        with plainly(), _reporting(context, run), Shared(context.resources.gpu if step.needs_gpu else ()) as shared:
            for name in names:
                checks = [key.name for key in context.selected_asset_check_keys if key.asset_key.path == [name]]
                if dg.AssetKey(name) in context.selected_asset_keys:
                    yield from _materialize(run, name, checks, shared)
                elif checks:
                    yield from _only_check(run, name, checks)
            # A selection that leaves out the published asset still publishes, once its last asset is done.
            if context.selected_asset_keys and not run.left and {PUBLISHED, REPORT}.isdisjoint([*run.selected, *names]):
                publish(run)
        show_traces(not run.left)  # users' own assets come last

    return materialize


def _materialize(run: Run, name: str, checks: list[str], shared: Shared) -> Results:
    metadata = {"work": "rebuilt" if name in run.due else "already up to date"}
    if name in run.graph.built:
        run.refresh(name, shared)
    else:
        publish(run)
        run.require_ancestors(name)
    receipt = run.state.receipts[name]
    if receipt.passed:  # or else it stays unsynced
        chart = {"chart": dg.MetadataValue.md(markdown)} if (markdown := key_chart(run, name)) else {}
        yield dg.MaterializeResult(
            asset_key=name,
            metadata=chart | stage_metadata(run.state, name) | metadata,
            data_version=dg.DataVersion(receipt.version),
            tags=version_tags(run.state, name),
        )
    yield from (dg.AssetCheckResult(**result) for result in check_results(name, receipt, checks))
    run.require_passed(name)


def _only_check(run: Run, name: str, checks: list[str]) -> Results:
    """Of the rows as they are stored. Nothing is built."""
    if name not in run.state.receipts:
        raise StudyError(f"{name} has no rows to check. Materialize it first.")
    reason = run.state.reasons().get(name)
    note = f"This is about the stored rows, which are out of date. {reason} Materialize {name}." if reason else ""
    yield from (dg.AssetCheckResult(**result) for result in check_results(name, run.state.receipts[name], checks, note))


class _ToDagster(logging.Handler):
    def __init__(self, context: dg.AssetExecutionContext) -> None:
        super().__init__()
        self._context = context

    def emit(self, receipt: logging.LogRecord) -> None:
        self._context.log.log(receipt.levelno, receipt.getMessage())


@contextmanager
def _reporting(context: dg.AssetExecutionContext, run: Run) -> Iterator[None]:
    """Show our progress in the run's log, and note a failure."""
    handler = _ToDagster(context)
    log.addHandler(handler)
    try:
        yield
    except BaseException as error:
        run.failures.append(error)
        raise
    finally:
        log.removeHandler(handler)
