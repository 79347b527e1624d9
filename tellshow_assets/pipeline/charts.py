"""The key chart of a stage, for its page in Dagster."""

import base64
from collections.abc import Callable

from duckdb import DuckDBPyConnection

from tellshow_assets.charts import study_charts, to_svg
from tellshow_assets.charts.catalogue import CHARTS
from tellshow_assets.core.digests import digest
from tellshow_assets.core.schema import Table
from tellshow_assets.pipeline.run import Run
from tellshow_assets.topics.tables import FITS, FOUND_TOPICS, TOPIC_MODELS, TOPICS
from tellshow_assets.trends.tables import GROUP_SHARES
from tellshow_assets.warehouse.tables import FRESHNESS, TABLES, VIEWS
from tellshow_assets.warehouse.working import rows_of

MOST_IMAGES, MOST_TRENDS = 4, 8  # every run stores them in Dagster's log
_EARLIER = {TOPICS: FOUND_TOPICS, TOPIC_MODELS: FITS}  # what stands for a table until it is made


def key_chart(run: Run, name: str) -> str:
    """Markdown with the stage's first chart that has rows, if any. It is drawn once for each build."""
    writes, record = run.graph.stages[name].writes, run.state.receipts[name]
    charts = [key for key, chart in CHARTS.items() if chart.table in writes or _EARLIER.get(chart.table) in writes]
    if not charts:
        return ""
    key = digest(record.basis.code, record.basis.needs, record.version)
    return run.cache.latest(f"chart {name}", key, lambda: _draw(run, name, charts))


def _draw(run: Run, name: str, charts: list[str]) -> str:
    graph = run.graph

    def known_rows(table: Table) -> str:
        """The stage's own or, if it writes none, those of the stages that it needs."""
        for each in (table, _EARLIER.get(table, table)):
            if writers := graph.writers(each, [name]) or graph.writers(each, graph.ancestors([name])):
                few = f"WHERE topic <= {MOST_TRENDS}" if table is GROUP_SHARES else ""
                return f"SELECT {table.column_list} FROM ({rows_of(each, writers)}) {few}"
        return rows_of(table, [])

    with run.state.working.connection(read_only=True) as db:
        _shadow_tables(db, known_rows)
        found = next(filter(None, (study_charts(db, [chart]) for chart in charts)), {})
    images = (base64.b64encode(to_svg(spec).encode()).decode() for spec in list(found.values())[:MOST_IMAGES])
    return "\n\n".join(f"![chart](data:image/svg+xml;base64,{image})" for image in images)


def _shadow_tables(db: DuckDBPyConnection, select: Callable[[Table], str]) -> None:
    """On this connection only, let each table's name mean a query, and the views follow."""
    queries = {table.name: select(table) for table in TABLES if table.published and table != FRESHNESS}
    for name, query in (queries | {view.name: view.query for view in VIEWS}).items():
        db.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS {query}")
