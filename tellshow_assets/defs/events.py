"""What Dagster is told of sources and stages, so that it marks as unsynced just what is out of date."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as Target,
)

from tellshow_assets.core import folders
from tellshow_assets.defs.specs import parents, source_key
from tellshow_assets.pipeline.publishing import PUBLISHED, REPORT
from tellshow_assets.pipeline.state import Receipt, State

_CODE, _DATA, _INPUT = "dagster/code_version", "dagster/data_version", "dagster/input_data_version/"
_GIVEN = {"dagster/data_version_is_user_provided": "true"}


def version_tags(state: State, name: str) -> dict[str, str]:
    """What a stage's rows are and rest on. Dagster would take its latest versions, which may be newer than a run's."""
    versions = {each: receipt.version for each, receipt in state.receipts.items()}
    return _provenance(state, name, versions) | {_DATA: versions[name]}


def _provenance(state: State, name: str, versions: dict[str, str]) -> dict[str, str]:
    inputs = {source_key(source).to_user_string(): state.versions[source] for source in state.graph.sources([name])}
    inputs |= {parent: versions.get(parent, "") for parent in parents(state.graph, name)}
    tags = {_INPUT + key: version for key, version in inputs.items()}
    pointers = {f"dagster/input_event_pointer/{key}": "NULL" for key in inputs}
    return tags | pointers | _GIVEN | {_CODE: state.graph.code_versions[name]}


def stage_metadata(state: State, name: str) -> dict[str, Any]:
    if name == PUBLISHED:
        return {"path": dg.MetadataValue.path(state.study.results)}
    if name == REPORT:
        paths = {"path": folders.READING_COPY, "to pass on": folders.REPORT.parent}
        return {label: dg.MetadataValue.path(state.study.folder / path) for label, path in paths.items()}
    receipt = state.receipts[name]
    counts = {f"rows in {table}": count for table, count in receipt.counts.items()}
    return {"preview": dg.MetadataValue.md(receipt.preview), "dagster/row_count": next(iter(counts.values()))} | counts


def check_results(name: str, receipt: Receipt, checks: Collection[str], note: str = "") -> Iterator[dict[str, Any]]:
    """The fields of each check's result, as it was found when the stage was built."""
    for check in sorted(checks):
        faults = (receipt.faults | receipt.warnings).get(check, [])
        table = {"faults": _table(faults)} if faults else {}
        yield {
            "asset_key": dg.AssetKey(name),
            "check_name": check,
            "passed": not faults,
            "severity": dg.AssetCheckSeverity.WARN if check in receipt.warnings else dg.AssetCheckSeverity.ERROR,
            "description": f"{f'Faults: {len(faults)}.' if faults else ''} {note}".strip() or None,
            "metadata": table,
        }


def _table(rows: list[dict[str, Any]]) -> dg.MetadataValue:
    columns = [name for name in ("asset", "file", "line", "fault") if any(row.get(name) for row in rows)]
    records = [dg.TableRecord({name: str(row.get(name) or "") for name in columns}) for row in rows]
    return dg.MetadataValue.table(records, dg.TableSchema(list(map(dg.TableColumn, columns))))


def observe_sources(instance: dg.DagsterInstance, state: State) -> None:
    keys = {source_key(source): source for source in state.versions}
    told = _last_tags(instance, keys)
    for key, source in keys.items():
        if told.get(key, {}).get(_DATA) != (version := state.versions[source]):
            files = {"files": len(state.files[source])} if source.is_file else {}
            event = dg.AssetMaterialization(key, metadata=files, tags={_DATA: version} | _GIVEN)
            instance.report_runless_asset_event(event)


def reconcile(instance: dg.DagsterInstance, state: State) -> None:
    """For what Dagster has not seen: runs that had another list of runs, a study that was moved, deleted files."""
    observe_sources(instance, state)
    outdated = state.reasons()
    told = {key.path[0]: tags for key, tags in _last_tags(instance, map(dg.AssetKey, state.graph.stages)).items()}
    for name in state.graph.stages:
        if name not in outdated:
            if not version_tags(state, name).items() <= told.get(name, {}).items():
                told[name] = _report_stage(instance, state, name)
        elif _looks_synced(state, name, told):
            instance.wipe_assets([dg.AssetKey(name)])
            del told[name]


def _looks_synced(state: State, name: str, told: dict[str, dict[str, str]]) -> bool:
    """As Dagster judges it."""
    now = _provenance(state, name, {each: tags.get(_DATA, "") for each, tags in told.items()})
    then = told.get(name, {})
    return now.items() <= then.items() and all(tag in now for tag in then if tag.startswith(_INPUT))


def _report_stage(instance: dg.DagsterInstance, state: State, name: str) -> dict[str, str]:
    tags, receipt = version_tags(state, name), state.receipts[name]
    instance.report_runless_asset_event(dg.AssetMaterialization(name, metadata=stage_metadata(state, name), tags=tags))
    [event] = instance.fetch_materializations(dg.AssetKey(name), limit=1).records
    target = Target(storage_id=event.storage_id, run_id=event.run_id, timestamp=event.timestamp)
    for result in check_results(name, receipt, receipt.faults | receipt.warnings):
        instance.report_runless_asset_event(dg.AssetCheckEvaluation(**result, target_materialization_data=target))
    return tags


def _last_tags(instance: dg.DagsterInstance, keys: Iterable[dg.AssetKey]) -> dict[dg.AssetKey, dict[str, str]]:
    events = instance.get_latest_materialization_events(list(keys)).items()
    return {
        key: dict(event.asset_materialization.tags or {})
        for key, event in events
        if event and event.asset_materialization
    }
