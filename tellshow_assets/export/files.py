"""The files of each format. They are written to an empty folder, from which placing.py moves them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.schema import literal
from tellshow_assets.export.latex import RESULT_TABLES, latex_table
from tellshow_assets.export.spreadsheets import write_workbook
from tellshow_assets.sheets.write import write_csv
from tellshow_assets.warehouse.tables import PUBLISHED


def export_files(db: duckdb.DuckDBPyConnection, folder: Path, format: str, tables: Sequence[str]) -> Iterator[Path]:
    """Write these tables, or else all that the format suits, or their charts. Gives each file when it is written."""
    if format in ("svg", "png"):
        yield from _charts(db, folder / "charts", format, tables)
    elif format == "latex":
        yield from _latex(db, folder / "latex", tables)
    elif format == "xlsx":
        with _file(folder / "tellshow.xlsx") as path:
            write_workbook({name: db.sql(f"FROM {name}") for name in tables or sorted(PUBLISHED)}, path)
        yield path
    else:
        for name in tables or sorted(PUBLISHED):
            with _file(folder / f"{name}.{format}") as path:
                _write_table(db, name, path, format)
            yield path


def _write_table(db: duckdb.DuckDBPyConnection, name: str, path: Path, format: str) -> None:
    if format == "csv":
        table = db.sql(f"FROM {name}")
        with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel that it is UTF-8
            write_csv(file, table.columns, table.iter_rows())
    else:
        options = f"FORMAT {'json' if format == 'jsonl' else format}, USE_TMP_FILE false"
        db.execute(f"COPY (FROM {name}) TO {literal(str(path))} ({options})")


def _latex(db: duckdb.DuckDBPyConnection, folder: Path, tables: Sequence[str]) -> Iterator[Path]:
    for name in tables or RESULT_TABLES:
        query = RESULT_TABLES.get(name, f"FROM {name}")
        if tables or db.sql(query).limit(1).fetchall():
            with _file(folder / f"{name}.tex") as path:
                path.write_text(latex_table(db.sql(query), name.replace("_", " ").capitalize()), encoding="utf-8")
            yield path


def _charts(db: duckdb.DuckDBPyConnection, folder: Path, format: str, tables: Sequence[str]) -> Iterator[Path]:
    from tellshow_assets.charts import study_charts, to_png, to_svg
    from tellshow_assets.charts.catalogue import CHARTS

    names = [name for name, chart in CHARTS.items() if not tables or {name, chart.table.name}.intersection(tables)]
    for name, spec in study_charts(db, names).items():
        svg = to_svg(spec)
        with _file(folder / f"{name}.{format}") as path:
            path.write_bytes(to_png(svg) if format == "png" else svg.encode())
        yield path


@contextmanager
def _file(path: Path) -> Iterator[Path]:
    with writing(path.name):
        path.parent.mkdir(parents=True, exist_ok=True)
        yield path


@contextmanager
def writing(name: Path | str) -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.IOException) as error:
        raise StudyError(
            f"{name} can't be written ({getattr(error, 'strerror', None) or error}). Close any program that has it "
            "open, and check the disk's space and the folder's permissions."
        ) from error
