"""How a study's stages, checks and sources look to Dagster."""

import os
from typing import Any

import dagster as dg

from tellshow_assets.core.schema import Table
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.publishing import REPORT
from tellshow_assets.pipeline.run import check_name
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.stage import Stage

REPORT_ADDRESS = "TELLSHOW_REPORT_ADDRESS"  # the variable in which `tellshow ui` says where it serves the report


def source_key(source: Source) -> dg.AssetKey:
    return dg.AssetKey(["files" if source.is_file else "study.toml", source.name])


def source_spec(source: Source) -> dg.AssetSpec:
    settings = f" The settings: {', '.join(source.settings)}." if source.settings else ""
    description = f"Your {source}. When it changes, all that rests on it is marked as unsynced.{settings}"
    return dg.AssetSpec(
        source_key(source), group_name=f"study/{'files' if source.is_file else 'settings'}", description=description
    )


def parents(graph: Graph, name: str) -> list[str]:
    """Without those that a longer path implies, which would only clutter the graph."""
    implied = graph.ancestors(graph.needs[name])
    return [needed for needed in graph.needs[name] if needed not in implied]


def stage_spec(graph: Graph, stage: Stage) -> dg.AssetSpec:
    metadata: dict[str, Any] = {}
    if stage.name == REPORT and REPORT_ADDRESS in os.environ:
        metadata["open the report"] = dg.MetadataValue.url(os.environ[REPORT_ADDRESS])
    if stage.build:
        columns = [dg.TableColumn(column.name, column.type, column.comment) for column in stage.writes[0].columns]
        metadata["dagster/column_schema"] = dg.TableSchema(columns)
        metadata["reads"] = ", ".join(table.name for table, writers in graph.reads[stage.name].items() if writers)
        metadata["writes"] = ", ".join(table.name for table in stage.writes)
    return dg.AssetSpec(
        stage.name,
        # Dagster marks only the assets next to a change, so each depends on every source that it rests on.
        deps=[*parents(graph, stage.name), *map(source_key, graph.sources([stage.name]))],
        code_version=graph.code_versions[stage.name],
        group_name="study/books" if stage.group == "books" else stage.group,
        description=stage.description,
        skippable=True,
        metadata=metadata,
    )


def check_specs(stage: Stage) -> list[dg.AssetCheckSpec]:
    suites = {check_name(table): _expectations(table) for table in stage.writes if stage.build}
    return [
        dg.AssetCheckSpec(name, asset=stage.name, description=description, blocking=name not in stage.warnings)
        for name, description in (stage.checks | stage.warnings | suites).items()
    ]


def _expectations(table: Table) -> str:
    expected = {
        "no repeats of": list(table.key),
        "a value in": [column.name for column in table.columns if not column.optional],
        "only allowed values in": [column.name for column in table.columns if column.values or column.low is not None],
    }
    parts = (f"{what} `{', '.join(names)}`" for what, names in expected.items() if names)
    return f"A Great Expectations suite for `{table.name}`: {'; '.join(parts)}."
