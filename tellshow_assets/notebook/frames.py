"""A model's tables as data frames, with the views and charts that a study has of them."""

import html
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd

from tellshow_assets.charts import study_charts, to_png, to_svg
from tellshow_assets.charts.style import Spec
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import plain
from tellshow_assets.warehouse.tables import PUBLISHED, TABLES, VIEWS


@dataclass(frozen=True, repr=False)
class Chart:
    """It shows itself in a notebook. `spec` is Vega-Lite, for Altair's `Chart.from_dict`."""

    spec: Spec

    def _repr_svg_(self) -> str:
        return to_svg(self.spec)

    def save(self, path: str | Path) -> None:
        """As PNG if the name ends so, and else as SVG."""
        path, svg = Path(path).expanduser(), to_svg(self.spec)
        path.write_bytes(to_png(svg) if path.suffix.lower() == ".png" else svg.encode())


@dataclass(frozen=True, repr=False, eq=False)
class Frames:
    _frames: dict[str, pd.DataFrame]

    @staticmethod
    def read(db: duckdb.DuckDBPyConnection) -> dict[str, pd.DataFrame]:
        """What `fill` wrote."""
        return {name: db.table(name).df() for (name,) in db.sql("SHOW TABLES").fetchall() if name in PUBLISHED}

    def fill(self, db: duckdb.DuckDBPyConnection) -> None:
        for table in TABLES:
            if (frame := self._frames.get(table.name)) is not None:
                row = ', "row" BIGINT' if "row" in frame else ""
                db.execute(f"CREATE TABLE {table.name} ({table.column_definitions}{row})")
                db.append(table.name, frame, by_name=True)

    def _connect(self) -> duckdb.DuckDBPyConnection:
        db = duckdb.connect()
        self.fill(db)
        for table in TABLES:
            db.execute(f"CREATE TABLE IF NOT EXISTS {table.name} ({table.column_definitions})")
        for view in VIEWS:
            db.execute(f"CREATE VIEW {view.name} AS {view.query}")
        return db

    def sql(self, query: str) -> pd.DataFrame:
        with self._connect() as db:
            return db.sql(query).df()

    def chart(self, name: str = "topics") -> Chart:
        with self._connect() as db:
            charts = study_charts(db)
        if name not in charts:
            raise StudyError(f"This model has no chart {name!r}. It has {', '.join(charts)}.")
        return Chart(charts[name])

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in PUBLISHED:
            raise AttributeError(f"A model has no {name!r}. docs/tables.md lists the tables.")
        return self._frames[name].copy() if name in self._frames else self.sql(f"FROM {name}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._frames, "themes", "book_themes", "topic_passages"]

    def _summary(self) -> tuple[str, pd.DataFrame]:
        model = self.topic_models.sort_values("priority").iloc[0]
        topics = self.topics[self.topics["model_id"] == model["model_id"]].set_index("topic")
        heading = (
            f"{model['model_id']}: {model['k']} topics in {model['passages']:,} passages of {len(self.books):,} books"
        )
        return heading, topics[["share", "label", "words"]].assign(share=topics["share"].map("{:.1%}".format))

    def __repr__(self) -> str:
        heading, topics = self._summary()
        return plain(f"{heading}\n{topics.drop(columns='label').to_string()}")

    def _repr_html_(self) -> str:
        heading, topics = self._summary()
        return f"<p><b>{html.escape(heading)}</b></p>{topics.to_html(justify='left')}"
