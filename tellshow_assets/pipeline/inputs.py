"""All that a stage can see while it is built."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.record import Record
from tellshow_assets.core.schema import Table
from tellshow_assets.lm.gpus import Card
from tellshow_assets.pipeline.settings import Settings
from tellshow_assets.pipeline.source import Source
from tellshow_assets.warehouse.working import Working, Writers

Files = Mapping[Source, Mapping[str, Path]]


class Shared(ExitStack):
    """What the stages of a step share, such as a loaded model. It is closed when the step ends."""

    def __init__(self, cards: Sequence[Card] = ()) -> None:
        super().__init__()
        self.cards = cards
        self.opened: dict[str, Any] = {}

    def open[T](self, name: str, make: Callable[[], AbstractContextManager[T]]) -> T:
        if name not in self.opened:
            self.opened[name] = self.enter_context(make())
        return self.opened[name]


@dataclass(frozen=True)
class Inputs:
    """A setting, file or table that the stage has not declared is not here."""

    settings: Settings
    files: Files
    tables: Writers
    folder: Path  # the study's, to which its settings' paths are relative
    private: Path
    cache: Cache
    record: Record
    shared: Shared
    waiting: Collection[str]  # the stages that this run has yet to build
    recheck: bool  # whether to ask remote sources for changes
    _working: Working

    @contextmanager
    def connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """Each table has a further column `stage`, which names the writer of a row."""
        with self._working.connection(self.tables, read_only=True) as db:
            yield db

    def sql(self, query: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
        with self.connection() as db:
            return db.execute(query, parameters).df()

    def read(self, table: Table, stage: str | None = None) -> pd.DataFrame:
        return self.sql(f"SELECT {table.column_list} FROM {table.name} WHERE stage = coalesce(?, stage)", [stage])

    def file(self, table: Table, path: str) -> bytes:
        """What the table's writer put in `Built.files`."""
        [stage] = self.tables[table]
        return self.cache.get(f"files {stage}", path)
