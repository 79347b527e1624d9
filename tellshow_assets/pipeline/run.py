"""A run: building the stages that are due. Dagster marks what is out of date, but skips nothing."""

import hashlib
import time
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.checks import find_faults
from tellshow_assets.core.digests import KNOWN_FILES, digest, file_stamps, place_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import duration, log
from tellshow_assets.core.record import Record
from tellshow_assets.core.schema import Table
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.inputs import Files, Inputs, Shared
from tellshow_assets.pipeline.preview import markdown_table
from tellshow_assets.pipeline.settings import Settings
from tellshow_assets.pipeline.source import only
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.state import Receipt, State
from tellshow_assets.pipeline.stores import open_stores
from tellshow_assets.pipeline.study import Study
from tellshow_assets.sheets import Problem
from tellshow_assets.warehouse.foreign import refuse_links
from tellshow_assets.warehouse.working import Rows, Writers

FAULTS_KEPT = 100  # of each check; `rejected` and `data_checks` have them all


class Run(ExitStack):
    """Holds the study's stores, which one run has at a time."""

    def __init__(
        self,
        study: Study,
        graph: Graph,
        selected: Collection[str],
        *,
        recheck: bool = False,
        stores: tuple[Cache, Record] | None = None,
    ) -> None:
        super().__init__()
        self.study, self.graph, self._recheck = study, graph, recheck
        self.selected = set(selected)
        self.failures: list[BaseException] = []
        self.left = set(selected).intersection(graph.built)  # those that it has yet to bring up to date
        refuse_links(study.private)
        with ExitStack() as opened:  # gives the lock back if the study can't be opened
            opened.enter_context(_one_run_at_a_time(study.private))
            self.cache, self.record = stores or opened.enter_context(open_stores(study))
            self.state = self._look()
            self.enter_context(opened.pop_all())
        self.due = [name for name in self.state.due() if name in selected]

    def _look(self) -> State:
        KNOWN_FILES.update(self.cache.get("known files", "") or {})
        state = State(self.study, self.graph)
        stamps = (digest(file_stamps([path])) for files in state.files.values() for path in files.values())
        self.cache.put("known files", "", {stamp: KNOWN_FILES[stamp] for stamp in stamps if stamp in KNOWN_FILES})
        stored, cache = state.receipts, self.cache.name
        state.receipts = {
            name: each for name, each in stored.items() if name in self.graph.stages and each.cache == cache
        }
        if not state.receipts:
            state.working.start_again()
        elif len(state.receipts) < len(stored):
            state.working.keep_only(state.receipts)
        return state

    def refresh_all(self) -> None:
        """Build the selected stages, without Dagster."""
        for names in self.graph.steps(self.left):
            with Shared() as shared:
                for name in names:
                    self.refresh(name, shared)
                    self.require_passed(name)

    def refresh(self, name: str, shared: Shared) -> None:
        if name in self.due or name in self.state.reasons():
            started = time.monotonic()
            self.build(name, shared)
            self.due = [each for each in self.due if each != name]
            log.info(f"Made {name} ({duration(time.monotonic() - started)})")
        for note in self.state.receipts[name].notes:
            log.warning(note)

    def require_passed(self, name: str) -> None:
        if not (receipt := self.state.receipts[name]).passed:
            faults = " ".join(row["fault"] for rows in receipt.faults.values() for row in rows)
            raise StudyError(f"{name} failed a check, so the last results stay. {faults}")
        self.left.discard(name)

    def require_ancestors(self, name: str) -> None:
        """Nothing is built unasked, since that may take hours or money."""
        reasons = self.state.reasons()
        if lacking := [each for each in self.graph.ancestors([name]) if each in reasons]:
            others = f" It also needs {', '.join(lacking[1:])}." if lacking[1:] else ""
            raise StudyError(
                f"{name} needs {lacking[0]}, which is out of date. {reasons[lacking[0]]}{others} "
                'The last results stay. Choose "Materialize unsynced".'
            )

    def inputs(self, name: str, shared: Shared) -> Inputs:
        sources = self.graph.stages[name].sources
        settings = only(self.study.settings, [path for source in sources for path in source.settings])
        files = {source: self.state.files[source] for source in sources}
        return self._inputs(settings, files, self.graph.reads[name], shared)

    def reading(self, *tables: Table) -> Inputs:
        """For code that is no stage: these tables as they were last built, and all settings."""
        return self._inputs(self.study.settings, {}, dict.fromkeys(tables, self.graph.built), Shared())

    def _inputs(self, settings: Settings, files: Files, tables: Writers, shared: Shared) -> Inputs:
        stored = {name for name, receipt in self.state.receipts.items() if receipt.versions}
        tables = {table: self.graph.writers(table, stored.intersection(among)) for table, among in tables.items()}
        folders = self.study.folder, self.study.private
        return Inputs(
            settings,
            files,
            tables,
            *folders,
            self.cache,
            self.record,
            shared,
            self.due,
            self._recheck,
            self.state.working,
        )

    def build(self, name: str, shared: Shared) -> None:
        stage = self.graph.stages[name]
        self.require_ancestors(stage.name)
        before, work = self.state.receipts.get(stage.name), self._work(stage)
        if before and before.work == work and before.passed and before.settled and not self.state.is_foreign(before):
            self.store(stage.name, replace(before, basis=self.state.basis(stage.name)))  # it would read the same
            return
        for later in self.due if stage.step else [name]:
            if precheck := self.graph.stages[later].precheck:
                precheck(self.inputs(later, shared))
        if before:  # a build changes the cache, so the old rows must not count as current again if it is cut short
            self.store(stage.name, replace(before, work=""))
        assert stage.build
        self._keep(stage, stage.build(self.inputs(stage.name, shared)), work, before)

    def _work(self, stage: Stage) -> str:
        receipts = self.state.receipts
        reads = self.graph.reads[stage.name]
        tables = {table.name: {name: receipts[name].versions[table.name] for name in reads[table]} for table in reads}
        return digest(self.graph.own_code(stage.name), [self.state.versions[each] for each in stage.sources], tables)

    def _keep(self, stage: Stage, built: Built, work: str, before: Receipt | None) -> None:
        rows = {table: pd.DataFrame(built.rows.get(table), columns=table.names) for table in stage.writes}
        files = digest({path: hashlib.sha256(content).hexdigest() for path, content in built.files.items()})
        versions = {table.name: digest(_fingerprint(table, frame), files) for table, frame in rows.items()}
        faults = {name: _fault_rows(built.faults.get(name, [])) for name in stage.checks}
        for table, frame in rows.items():
            if before and before.versions.get(table.name) == versions[table.name]:  # they need no second check
                faults[check_name(table)] = before.faults[check_name(table)]
            else:
                faults[check_name(table)] = _fault_rows(find_faults(table, frame) if len(frame) else [])
        receipt = replace(
            self.new_receipt(stage.name, work),
            versions=versions,
            counts={table.name: len(frame) for table, frame in rows.items()},
            faults=faults,
            warnings={name: _fault_rows(built.faults.get(name, [])) for name in stage.warnings},
            files=list(built.files),
            notes=built.notes,
            preview=markdown_table(rows[stage.writes[0]].head(8) if built.preview is None else built.preview),
            settled=built.settled,
        )
        for path, content in built.files.items():
            self.cache.put(f"files {stage.name}", path, content)
        self.cache.keep_only(f"files {stage.name}", built.files)
        self.store(stage.name, receipt, rows)

    def new_receipt(self, name: str, work: str) -> Receipt:
        return Receipt(self.state.basis(name), self.cache.name, place_digest(self.study.private), work)

    def store(self, name: str, receipt: Receipt, rows: Rows | None = None) -> None:
        self.state.working.store(name, asdict(receipt), rows or {})
        self.state.receipts[name] = receipt


def check_name(table: Table) -> str:
    return f"valid_{table.name}"


def _fault_rows(faults: Sequence[str | Problem]) -> list[dict[str, Any]]:
    rows = [
        {"fault": each} if isinstance(each, str) else {"file": each.file, "line": each.line, "fault": each.reason}
        for each in faults[:FAULTS_KEPT]
    ]
    more = len(faults) - FAULTS_KEPT
    return [*rows, {"fault": f"The table `rejected` or `data_checks` has {more:,} more."}] if more > 0 else rows


def _fingerprint(table: Table, frame: pd.DataFrame) -> str:
    cells = pd.util.hash_pandas_object(frame, index=False, categorize=False).to_numpy().tobytes()
    return hashlib.sha256(repr(table).encode() + cells).hexdigest()


def _one_run_at_a_time(folder: Path) -> AbstractContextManager[object]:
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "run.lock")
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another run of this study to end")
        return lock.acquire()
