"""Stages as Dagster assets with their checks, and the asset that publishes them."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Any

import dagster as dg

from tellshow_assets.core.errors import StorageError, StudyError, plain_message
from tellshow_assets.core.progress import duration, log
from tellshow_assets.core.schema import Table
from tellshow_assets.defs.charts import key_chart
from tellshow_assets.defs.report import REPORT, refresh_report
from tellshow_assets.pipeline.run import Run, Stage, Step, ancestors, check_name
from tellshow_assets.pipeline.study import Study

PUBLISHED = "published"


def stage_assets(study: Study, stages: Sequence[Stage]) -> list[dg.AssetsDefinition]:
    steps = groupby(stages, key=lambda stage: stage.step or Step(stage.name))
    return [_step(study, step, list(members), stages) for step, members in steps]


def _step(study: Study, step: Step, members: list[Stage], stages: Sequence[Stage]) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=step.name,
        specs=[_spec(stage, stages) for stage in members],
        check_specs=[
            dg.AssetCheckSpec(name, asset=stage.name, description=description, blocking=name not in stage.warnings)
            for stage in members
            for name, description in _checks(stage).items()
        ],
        can_subset=True,
        required_resource_keys={"run", "gpu"} if step.needs_gpu else {"run"},
        pool="gpu" if step.needs_gpu else None,
        op_tags={"dagster/priority": int(step.goes_first)},
    )
    def materialize(
        context: dg.AssetExecutionContext,
    ) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        run: Run = context.resources.run
        if step.needs_gpu:
            run.resources["gpu"] = context.resources.gpu
        with _reporting(context, run):
            for stage in members:
                yield from _materialize(context, run, stage)
            # A selection that leaves out the published asset still publishes, once its last asset is done.
            if run.selected and PUBLISHED not in run.selected and run.finished >= run.selected - {REPORT}:
                publish(study, run)

    return materialize


def _spec(stage: Stage, stages: Sequence[Stage]) -> dg.AssetSpec:
    # An edge that a longer path implies would only clutter the graph.
    implied = ancestors(stage.needs, stages)
    columns = [dg.TableColumn(column.name, column.type, column.comment) for column in stage.tables[0].columns]
    return dg.AssetSpec(
        stage.name,
        deps=[needed for needed in stage.needs if needed not in implied],
        group_name=stage.group,
        description=stage.description,
        kinds={"duckdb"},
        skippable=True,
        metadata={
            "dagster/table_name": stage.tables[0].name,
            "dagster/column_schema": dg.TableSchema(columns),
        },
    )


def _checks(stage: Stage) -> dict[str, str]:
    return stage.checks | stage.warnings | {check_name(table): _expectations(table) for table in stage.tables}


def _expectations(table: Table) -> str:
    expected = {
        "no repeats of": list(table.key),
        "a value in": [column.name for column in table.columns if not column.optional],
        "only allowed values in": [column.name for column in table.columns if column.values or column.low is not None],
    }
    parts = (f"{what} `{', '.join(names)}`" for what, names in expected.items() if names)
    return f"A Great Expectations suite for `{table.name}`: {'; '.join(parts)}."


def _materialize(
    context: dg.AssetExecutionContext, run: Run, stage: Stage
) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
    key = dg.AssetKey(stage.name)
    checks = [check.name for check in context.selected_asset_check_keys if check.asset_key == key]
    if key not in context.selected_asset_keys and not checks:
        return
    started = time.monotonic()
    was_built = run.refresh(stage.name)
    record = run.records[stage.name]
    if was_built:
        log.info(f"Made {stage.name} ({duration(time.monotonic() - started)})")
    for note in record.notes:
        log.warning(note)
    if key in context.selected_asset_keys:
        metadata: dict[str, Any] = {
            "dagster/row_count": record.counts[stage.tables[0].name],
            "preview": dg.MetadataValue.md(record.preview),
            "work": "rebuilt" if was_built else "already up to date",
        } | {f"rows in {name}": count for name, count in record.counts.items()}
        if chart := key_chart(run, stage):
            metadata = {"chart": dg.MetadataValue.md(chart)} | metadata
        yield dg.MaterializeResult(asset_key=key, metadata=metadata, data_version=dg.DataVersion(record.version))
    for name in sorted(checks):
        faults = (record.faults | record.warnings)[name]
        yield dg.AssetCheckResult(
            asset_key=key,
            check_name=name,
            passed=not faults,
            severity=dg.AssetCheckSeverity.WARN if name in stage.warnings else dg.AssetCheckSeverity.ERROR,
            metadata={"faults": " ".join(faults)} if faults else {},
        )
    if not record.passed:
        faults = [fault for faults in record.faults.values() for fault in faults]
        raise StudyError(f"{stage.name} failed a check, so the last results stay. {' '.join(faults)}")


def published_asset(study: Study, stages: Sequence[Stage]) -> dg.AssetsDefinition:
    needed = {name for stage in stages for name in stage.needs}

    @dg.asset(
        name=PUBLISHED,
        deps=[stage.name for stage in stages if stage.name not in needed],
        group_name="results",
        description="The read-only DuckDB file that people query. It holds only what is current and passed its checks.",
        kinds={"duckdb"},
        required_resource_keys={"run"},
        op_tags={"dagster/priority": -1},  # last, even in a selection that leaves out the assets before it
    )
    def published(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        with _reporting(context, context.resources.run):
            current = publish(study, context.resources.run)
        outdated = ", ".join(name for name, is_current in current.items() if not is_current)
        return dg.MaterializeResult(
            metadata={"path": dg.MetadataValue.path(study.results), "out of date": outdated or "nothing"}
        )

    return published


def publish(study: Study, run: Run) -> dict[str, bool]:
    current = run.publish(study.results, partial(refresh_report, study, run))
    refresh_report(study, run, study.results)  # it may be due where the database is not
    return current


class _ToDagster(logging.Handler):
    def __init__(self, context: dg.AssetExecutionContext) -> None:
        super().__init__()
        self._context = context

    def emit(self, record: logging.LogRecord) -> None:
        self._context.log.log(record.levelno, record.getMessage())


@contextmanager
def _reporting(context: dg.AssetExecutionContext, run: Run) -> Iterator[None]:
    """Show our progress in the run's log, and a mistake of the user's as a plain failure."""
    handler = _ToDagster(context)
    log.addHandler(handler)
    try:
        yield
    except (StudyError, StorageError, OSError) as error:
        raise dg.Failure(plain_message(error) or str(error)) from error
    finally:
        log.removeHandler(handler)
        run.end_step()
