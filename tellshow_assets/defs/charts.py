"""The key chart of an asset, for its page in Dagster."""

import base64

from tellshow_assets.charts import study_charts, to_svg
from tellshow_assets.charts.catalogue import CHARTS
from tellshow_assets.core.digests import digest
from tellshow_assets.core.schema import Table, literal
from tellshow_assets.pipeline.run import Run, Stage, ancestors
from tellshow_assets.trends.tables import GROUP_SHARES
from tellshow_assets.warehouse.book_text import shadow_tables

MOST_IMAGES, MOST_TRENDS = 4, 8  # every run stores them in Dagster's log


def key_chart(run: Run, stage: Stage) -> str:
    """Markdown with the stage's first chart that has rows, if any. It is drawn once for each build."""
    names = [name for name, chart in CHARTS.items() if chart.table in stage.tables]
    if not names:
        return ""
    record = run.records[stage.name]
    key = digest(record.inputs, record.version)
    return run.cache.latest(f"chart {stage.name}", key, lambda: _draw(run, stage, names) if record.passed else "")


def _draw(run: Run, stage: Stage, names: list[str]) -> str:
    needed = ancestors([stage.name], run.stages.values())

    def own_rows(table: Table, stored: str) -> str:
        stages = ", ".join(map(literal, [stage.name] if table in stage.tables else needed))
        few = f"AND topic <= {MOST_TRENDS}" if table is GROUP_SHARES else ""
        return f"SELECT {table.column_list} FROM {stored} WHERE stage IN ({stages}) {few}"

    with run.working.connection() as db:
        shadow_tables(db, own_rows)
        charts = next(filter(None, (study_charts(db, [name]) for name in names)), {})
    images = (base64.b64encode(to_svg(spec).encode()).decode() for spec in list(charts.values())[:MOST_IMAGES])
    return "\n\n".join(f"![chart](data:image/svg+xml;base64,{image})" for image in images)
