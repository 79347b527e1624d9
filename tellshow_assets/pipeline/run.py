"""Stages, and the bookkeeping that rebuilds only what is out of date and publishes only what is current.

Dagster marks staleness but skips nothing, so each asset is a Stage that this module brings up to date.
"""

import hashlib
from collections.abc import Callable, Collection, Mapping, Reversible, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from filelock import FileLock, Timeout

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.checks import find_faults
from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest, file_stamps, place_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log
from tellshow_assets.core.schema import Table
from tellshow_assets.pipeline.preview import markdown_table
from tellshow_assets.warehouse.foreign import refuse_links
from tellshow_assets.warehouse.publish import drafted_database, drafted_files, log_of
from tellshow_assets.warehouse.working import Record, Rows, Working

T = TypeVar("T")


@dataclass(frozen=True)
class Built:
    rows: Mapping[Table, pd.DataFrame | Sequence[Any]]  # a frame, or tuples or dicts; none if the table is left out
    notes: list[str] = field(default_factory=list)  # for the user, at every run that includes the stage
    faults: dict[str, list[str]] = field(default_factory=dict)  # by the stage's own checks
    files: Mapping[str, bytes] = field(default_factory=dict)  # to publish, by path under results/
    settled: bool = True
    preview: pd.DataFrame | None = None  # otherwise the first rows of the first table


@dataclass(frozen=True)
class Step:
    """Stages that share something costly, such as a loaded model, run as one step."""

    name: str
    needs_gpu: bool = False
    goes_first: bool = False  # so that a missing key or approval shows before hours of other work


@dataclass(frozen=True)
class Stage:
    name: str
    group: str
    description: str
    tables: tuple[Table, ...]
    build: Callable[["Run"], Built]
    settings: Callable[[], object]  # everything that the rows depend on, but for the stages that it needs
    needs: tuple[str, ...] = ()
    checks: dict[str, str] = field(default_factory=dict)  # its own, beside its tables': name and description
    warnings: dict[str, str] = field(default_factory=dict)  # the same, but they stop nothing
    step: Step | None = None


def check_name(table: Table) -> str:
    return f"valid_{table.name}"


def ancestors(names: Collection[str], stages: Reversible[Stage]) -> list[str]:
    """All that these stages need, directly or not, in the graph's order."""
    found, needed = [], set[str]()
    for stage in reversed(stages):
        if stage.name in needed:
            found.append(stage.name)
        if stage.name in needed or stage.name in names:
            needed.update(stage.needs)
    return found[::-1]


class Run(ExitStack):
    """One run over a study's stages, which come in the order that they need each other."""

    def __init__(self, folder: Path, stages: Sequence[Stage], selected: Collection[str]) -> None:
        super().__init__()
        self.recheck = False  # whether to ask remote sources for changes
        self.resources: dict[str, Any] = {}  # of the step that is running
        self.stages = {stage.name: stage for stage in stages}
        self.selected = set(selected)
        self.finished: set[str] = set()
        refuse_links(folder)
        with ExitStack() as opened:  # gives the lock back if the study can't be opened
            opened.enter_context(_one_run_at_a_time(folder))
            self.cache = opened.enter_context(closing(Cache(folder / "cache.sqlite")))
            self.working = Working(folder / "working.duckdb")
            self.working.keep_only(self.stages)
            self.records, self._place = self.working.records(), place_digest(folder)
            # Taken once, so that a book dropped in during a long run doesn't outdate that run's results.
            self._settings = {
                stage.name: digest(code_digest(Run), self.cache.name, stage.settings()) for stage in stages
            }
            self.enter_context(opened.pop_all())
        self._step = self.enter_context(ExitStack())

    def for_this_step(self, name: str, make: Callable[[], AbstractContextManager[T]]) -> T:
        """Something that the stages of a step share, and that is closed when the step ends."""
        if name not in self.resources:
            self.resources[name] = self._step.enter_context(make())
        return self.resources[name]

    def end_step(self) -> None:
        self.resources.clear()
        self._step.close()

    def is_current(self, name: str) -> bool:
        """Whether the stage's stored rows follow from today's inputs and settings."""
        return all(map(self._is_usable, ancestors([name], self.stages.values()))) and self._matches(name)

    def _is_usable(self, name: str) -> bool:
        return self._matches(name) and self.records[name].passed

    def _matches(self, name: str) -> bool:
        recorded = all(each in self.records for each in (name, *self.stages[name].needs))
        return recorded and self.records[name].inputs == self._inputs(name, self.records[name].files)

    def _inputs(self, name: str, files: Collection[str]) -> str:
        versions = [self.records[needed].version for needed in self.stages[name].needs]
        # Files are made again in a new place, so that no page or path that came with a study is published.
        return digest(self._settings[name], versions, self._place if files else None)

    def refresh(self, name: str) -> bool:
        """Bring a stage up to date, and say whether that took a build."""
        for needed in ancestors([name], self.stages.values()):
            if not self._is_usable(needed):
                raise StudyError(f"{name} needs {needed}, which is out of date or failed. Materialize all assets.")
        is_due = not (self._is_usable(name) and self.records[name].settled)
        if is_due:
            self._build(self.stages[name])
        if self.records[name].passed:
            self.finished.add(name)
        return is_due

    def _build(self, stage: Stage) -> None:
        # A build changes the cache, so the old rows must not count as current again if it is cut short.
        if before := self.records.pop(stage.name, None):
            self.working.outdate(stage.name)
        built = stage.build(self)
        rows = {table: pd.DataFrame(built.rows.get(table), columns=table.names) for table in stage.tables}
        version = _version(rows, built.files)
        if before and before.version == version:  # the same rows need no second check
            faults = {check_name(table): before.faults[check_name(table)] for table in rows}
        else:
            faults = {
                check_name(table): find_faults(table, frame) if len(frame) or table.min_rows else []
                for table, frame in rows.items()
            }
        record = Record(
            inputs=self._inputs(stage.name, built.files),
            version=version,
            settled=built.settled,
            faults=faults | {name: built.faults.get(name, []) for name in stage.checks},
            warnings={name: built.faults.get(name, []) for name in stage.warnings},
            files=list(built.files),
            counts={table.name: len(frame) for table, frame in rows.items()},
            preview=markdown_table(rows[stage.tables[0]].head(8) if built.preview is None else built.preview),
            notes=built.notes,
        )
        for path, content in built.files.items():
            self.cache.put(f"files {stage.name}", digest(version, path), content)
        self.working.store(stage.name, rows, record)
        self.cache.keep_only(f"files {stage.name}", (digest(version, path) for path in built.files))
        self.records[stage.name] = record

    def file(self, stage: str, path: str) -> bytes:
        """What a stage put in `Built.files`."""
        return self.cache.get(f"files {stage}", digest(self.records[stage].version, path))

    def publish(self, target: Path, report: Callable[[Path], None] = lambda draft: None) -> dict[str, bool]:
        """Publish what is current, unless the file already holds it. Says which stages those are.

        `report` reads the draft, and nothing is replaced until it has succeeded.
        """
        refuse_links(target.parent)
        current = self._publishable()
        files = {path: name for name in self.stages if current[name] for path in self.records[name].files}
        outputs = [target, log_of(target), *(target.parent / path for path in files)]
        content = digest(code_digest(Run), {name: ok and self.records[name].version for name, ok in current.items()})
        if self.cache.get("published", "state") != digest(content, file_stamps(outputs)):
            contents = ((path, self.file(name, path)) for path, name in files.items())
            with (
                drafted_files(target.parent, contents, self.cache),
                drafted_database(self.working, target, current) as draft,
            ):
                report(draft)
            self.cache.put("published", "state", digest(content, file_stamps(outputs)))
        return current

    def _publishable(self) -> dict[str, bool]:
        current = {name: self.is_current(name) and self.records[name].passed for name in self.stages}
        chosen = self.selected.intersection(self.stages)
        for name in self.stages:
            if name in (chosen or self.stages) and self.is_current(name) and not current[name]:
                raise StudyError(f"{name} failed a check, so the last results stay. Mend it and run again.")
            if name in chosen and not current[name]:
                raise StudyError(f"{name} was not brought up to date, so the last results stay.")
        if not any(current[name] and stage.tables[0].published for name, stage in self.stages.items()):
            raise StudyError("No table is up to date, so the last results stay. Materialize all assets.")
        return current


def _one_run_at_a_time(folder: Path) -> AbstractContextManager[object]:
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "run.lock")
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another run of this study to end")
        return lock.acquire()


def _version(rows: Rows, files: Mapping[str, bytes]) -> str:
    fingerprint = hashlib.sha256(code_digest(Working).encode())
    for path, content in files.items():
        fingerprint.update(path.encode() + content)
    for table, frame in rows.items():
        fingerprint.update(table.name.encode())
        fingerprint.update(pd.util.hash_pandas_object(frame, index=False, categorize=False).to_numpy().tobytes())
    return fingerprint.hexdigest()[:32]
