"""How a stage is declared. Its place in the graph, when it is out of date and what it can see all follow from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from tellshow_assets.core.schema import Table
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.source import Source
from tellshow_assets.sheets import Problem


class From(NamedTuple):
    """Only the rows that these stages write."""

    table: Table
    stages: Sequence[str]


@dataclass(frozen=True)
class Built:
    rows: Mapping[Table, pd.DataFrame | Sequence[Any]]  # a frame, or tuples or dicts; none if the table is left out
    notes: list[str] = field(default_factory=list)  # for the user, at every run that includes the stage
    faults: Mapping[str, Sequence[str | Problem]] = field(default_factory=dict)  # by the stage's own checks
    files: Mapping[str, bytes] = field(default_factory=dict)  # to publish, by path under results/
    settled: bool = True  # False if building it again could give more, as after a server's outage
    preview: pd.DataFrame | None = None  # otherwise the first rows of the first table


@dataclass(frozen=True)
class Step:
    """Stages that share a language model run as one step."""

    name: str
    needs_gpu: bool = False
    goes_first: bool = False  # so that a missing key or approval shows before hours of other work


@dataclass(frozen=True)
class Stage:
    name: str
    group: str
    description: str
    build: Callable[[Inputs], Built] | None  # None: publishing makes it
    writes: Sequence[Table]
    reads: Sequence[Table | From] = ()
    sources: Sequence[Source] = ()
    checks: dict[str, str] = field(default_factory=dict)  # its own, beside its tables': name and description
    warnings: dict[str, str] = field(default_factory=dict)  # the same, but they stop nothing
    step: Step | None = None
    precheck: Callable[[Inputs], None] | None = None  # what would stop it, raised before a model works for hours
    code: Sequence[Callable[..., Any]] = ()  # what it runs, but does not import
