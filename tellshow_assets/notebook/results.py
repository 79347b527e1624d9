"""A study's results as data frames."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from tellshow_assets.core.folders import study_folder
from tellshow_assets.results import connect


class Results(Mapping[str, pd.DataFrame]):
    """The published tables and views by name. Each look-up reads the latest results, and leaves no file open."""

    def __init__(self, study: str | Path | None = None) -> None:
        self.folder = study_folder(study)
        self._names = self.tables()["name"].tolist()

    def sql(self, query: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
        """A query's rows. Each `?` in it stands for one of the parameters."""
        with connect(self.folder) as db:
            return db.execute(query, parameters).df()

    def tables(self) -> pd.DataFrame:
        """What each table and view holds."""
        return self.sql("""SELECT table_name AS name, comment FROM duckdb_tables()
            UNION ALL SELECT view_name, comment FROM duckdb_views() WHERE NOT internal ORDER BY name""")

    def columns(self, name: str) -> pd.DataFrame:
        """What each column of a table or view holds."""
        query = """SELECT column_name AS name, data_type AS type, comment FROM duckdb_columns()
            WHERE table_name = ? AND NOT internal ORDER BY column_index"""
        return self.sql(query, [self._known(name)])

    def _known(self, name: str) -> str:
        if name not in self:
            raise KeyError(f"The results have no table {name!r}. They have {', '.join(self)}.")
        return name

    def __getitem__(self, name: str) -> pd.DataFrame:
        with connect(self.folder) as db:
            return db.table(self._known(name)).df()

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<The results of {self.folder}: {', '.join(self)}>"


def open_study(study: str | Path | None = None) -> Results:
    """A study's published tables as pandas data frames, as in `open_study("novels")["themes"]`."""
    return Results(study)
