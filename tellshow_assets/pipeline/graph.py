"""What follows from the stages' declarations: what each one needs, directly or not."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial
from itertools import groupby

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.schema import Table
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.stage import From, Stage

# Every stage imports these, and they change no row. What it reads of the study counts by its value.
_FRAME = (
    *(f"pipeline/{name}.py" for name in ("inputs", "source", "stage", "study", "stages/sources")),
    *(f"core/{name}.py" for name in ("cache", "code", "errors", "progress", "record")),
)


class Graph:
    """The stages come in an order in which they can be built."""

    def __init__(self, stages: Iterable[Stage]) -> None:
        self.stages = {stage.name: stage for stage in stages}
        self.built = [name for name, stage in self.stages.items() if stage.build]  # and not made by publishing
        self.reads = {name: self._reads(stage) for name, stage in self.stages.items()}
        self.needs: dict[str, list[str]] = {}
        self._ancestors: dict[str, set[str]] = {}
        for name, tables in self.reads.items():
            needs = self.in_order({writer for writers in tables.values() for writer in writers})
            if late := [needed for needed in needs if needed not in self.needs]:
                raise ValueError(f"{name} reads what {late[0]} writes, so it must come after it.")
            self.needs[name] = needs
            self._ancestors[name] = set(needs).union(*(self._ancestors[needed] for needed in needs))

    def _reads(self, stage: Stage) -> dict[Table, list[str]]:
        found: dict[Table, set[str]] = {}
        for read in stage.reads:
            table, among = read if isinstance(read, From) else (read, self.stages)
            found.setdefault(table, set()).update(self.writers(table, among))
        return {table: self.in_order(writers) for table, writers in found.items()}

    def writers(self, table: Table, among: Collection[str]) -> list[str]:
        return [name for name in self.in_order(among) if table in self.stages[name].writes]

    def in_order(self, names: Collection[str]) -> list[str]:
        return [name for name in self.stages if name in names]

    def ancestors(self, names: Iterable[str]) -> list[str]:
        return self.in_order(set[str]().union(*(self._ancestors[name] for name in names)))

    def with_ancestors(self, names: Collection[str]) -> list[str]:
        return self.in_order({*names, *self.ancestors(names)})

    def steps(self, names: Collection[str]) -> list[list[str]]:
        """These stages, with those together that share a step."""
        together = groupby(self.in_order(names), key=lambda name: self.stages[name].step or name)
        return [list(own) for _, own in together]

    def sources(self, names: Collection[str]) -> Sequence[Source]:
        """All that these stages rest on, through other stages too."""
        return list(dict.fromkeys(each for name in self.with_ancestors(names) for each in self.stages[name].sources))

    def own_code(self, name: str) -> list[str]:
        stage = self.stages[name]
        build = stage.build.func if isinstance(stage.build, partial) else stage.build
        return [code_digest(code, _FRAME) for code in (build, *stage.code) if code]

    @cached_property
    def code_versions(self) -> dict[str, str]:
        """Each with the code of its ancestors, since Dagster passes no mark down the graph."""
        codes = {
            name: {code for each in self.with_ancestors([name]) for code in self.own_code(each)} for name in self.stages
        }
        return {name: digest(sorted(own))[:12] for name, own in codes.items()}
