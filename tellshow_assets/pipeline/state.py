"""Which of a study's stages are up to date, and why the others are not. Finding that out changes nothing."""

from dataclasses import dataclass, field, fields
from pathlib import Path, PurePath
from typing import Any

from tellshow_assets.core.digests import digest, file_stamps, place_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.study import Study
from tellshow_assets.warehouse.working import Working

Faults = dict[str, list[dict[str, Any]]]  # by check: rows with a fault, and perhaps its file and line
_HARMLESS = {".csv", ".txt", ".npz"}


@dataclass(frozen=True)
class Basis:
    """What a stage rests on, as versions. Dagster is told the same."""

    code: str
    sources: dict[str, str]
    needs: dict[str, str]


@dataclass(frozen=True)
class Receipt:
    """How a stage was last built."""

    basis: Basis
    cache: str  # the name of the cache that its rows point into
    place: str  # of the study
    work: str = ""  # a fingerprint of just what the build could see; empty while it is being built
    versions: dict[str, str] = field(default_factory=dict)  # of its rows, by table
    counts: dict[str, int] = field(default_factory=dict)
    faults: Faults = field(default_factory=dict)
    warnings: Faults = field(default_factory=dict)  # they stop nothing
    files: list[str] = field(default_factory=list)  # to publish, by path under results/
    written: list[Any] = field(default_factory=list)  # the stamps of what it has published
    notes: list[str] = field(default_factory=list)
    preview: str = ""
    settled: bool = True

    @property
    def version(self) -> str:
        return digest(self.versions or self.work)[:12]

    @property
    def passed(self) -> bool:
        return not any(self.faults.values())


class State:
    """The study's files are looked at once, so that a book dropped in during a long run doesn't outdate that run."""

    def __init__(self, study: Study, graph: Graph) -> None:
        self.study, self.graph = study, graph
        sources = graph.sources(graph.stages)
        self.files = {source: source.files(study) for source in sources}
        self.versions = {source: source.version(study, self.files[source])[:12] for source in sources}
        self.working = Working(study.private / "working.duckdb")
        stored = self.working.receipts() if study.cache.exists() else {}
        receipts = {name: _receipt(receipt) for name, receipt in stored.items()}
        self.receipts = {name: receipt for name, receipt in receipts.items() if receipt}

    def basis(self, name: str) -> Basis:
        """What it would rest on if it were built now."""
        sources = {str(source): self.versions[source] for source in self.graph.sources([name])}
        needs = {needed: self.receipts[needed].version for needed in self.graph.needs[name] if needed in self.receipts}
        return Basis(self.graph.code_versions[name], sources, needs)

    def reasons(self) -> dict[str, str]:
        """Why each stage is out of date that is."""
        found: dict[str, str] = {}
        for name in self.graph.stages:
            behind = [needed for needed in self.graph.needs[name] if needed in found]
            if reason := self._own_reason(name) or (behind and f"It needs {behind[0]}, which is out of date."):
                found[name] = reason
        return found

    def require_current(self) -> None:
        for name, reason in self.reasons().items():
            raise StudyError(f"Run the study first, since {name} is out of date. {reason}")

    def _own_reason(self, name: str) -> str | None:
        if not (receipt := self.receipts.get(name)):
            return "It has not been made here yet."
        then, now = receipt.basis, self.basis(name)
        if changed := _differences(then.sources, now.sources, only_shared=True):
            return f"Changed: {', '.join(changed)}."
        if changed := _differences(then.needs, now.needs) or _differences(then.sources, now.sources):
            return f"What it is made from has changed: {', '.join(changed)}."
        if then.code != now.code:
            return "The code that makes it has changed."
        if not receipt.work:
            return "Its last build did not finish."
        if not receipt.passed:
            return "It failed a check."
        if (
            self.is_foreign(receipt) and self.graph.stages[name].step
        ):  # publishing makes others again, but asks no model
            return "Its files were made in another folder."
        if digest(receipt.written) != digest(file_stamps(Path(path) for path, *_ in receipt.written)):
            return "Its files in results/ have been changed or removed."
        return None

    def is_foreign(self, receipt: Receipt) -> bool:
        """No page or path that came with a study is published. It is made again."""
        paths = [PurePath(name) for name in receipt.files]
        is_risky = any(p.suffix not in _HARMLESS or p.anchor or ".." in p.parts for p in paths)
        return is_risky and receipt.place != place_digest(self.study.private)

    def due(self) -> list[str]:
        """What a run would build: all that is out of date, and what may give more if it is asked again."""
        outdated = self.reasons()
        return [name for name in self.graph.stages if name in outdated or not self.receipts[name].settled]


def _receipt(stored: dict[str, Any]) -> Receipt | None:
    """One of another shape is from other code, whose rows are made again."""
    if stored.keys() != {each.name for each in fields(Receipt)}:
        return None
    return Receipt(Basis(**stored.pop("basis")), **stored)


def _differences(then: dict[str, str], now: dict[str, str], *, only_shared: bool = False) -> list[str]:
    names = [name for name in now if name in then] if only_shared else then | now
    return [name for name in names if then.get(name) != now.get(name)]
