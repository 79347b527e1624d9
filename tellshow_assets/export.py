"""Writing tables to files that people open in spreadsheets, where text must stay text."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from duckdb import DuckDBPyConnection

from tellshow_assets.warehouse.schema import literal

EXCEL_ROWS = 1_048_575  # under the header


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_no_formula, columns))
    writer.writerows(map(_no_formula, row) for row in rows)


def _no_formula(value: object) -> object:
    """A spreadsheet would compute a cell that begins like a formula. An apostrophe marks it as text."""
    value = _joined(value) if isinstance(value, list) else value
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r")) else value


def _joined(items: list[object]) -> str:
    return "; ".join(map(str, items))


def export_tables(db: DuckDBPyConnection, queries: dict[str, str], folder: Path, format: str) -> list[Path]:
    """Write each query's rows under its name, and say which files that made."""
    folder.mkdir(parents=True, exist_ok=True)
    if format == "xlsx":
        return [_write_workbook(db, queries, folder / "tellshow.xlsx")]
    paths = {name: folder / f"{name}.{format}" for name in queries}
    for name, query in queries.items():
        if format == "csv":
            rows = db.sql(query)
            with paths[name].open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel it is UTF-8
                write_csv(file, rows.columns, rows.fetchall())
        else:
            db.execute(f"COPY ({query}) TO {literal(str(paths[name]))} (FORMAT {format.removesuffix('l')})")
    return list(paths.values())


def _write_workbook(db: DuckDBPyConnection, queries: dict[str, str], path: Path) -> Path:
    import xlsxwriter

    options = {"constant_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(path, options) as workbook:
        for name, query in queries.items():
            relation = db.sql(query)
            rows = relation.fetchall()
            for part, start in enumerate(range(0, max(len(rows), 1), EXCEL_ROWS), start=1):
                sheet = workbook.add_worksheet(name[:31] if part == 1 else f"{name[:27]} {part}")
                sheet.add_write_handler(str, lambda sheet, row, column, text, *_: sheet.write_string(row, column, text))
                sheet.add_write_handler(
                    list, lambda sheet, row, column, items, *_: sheet.write_string(row, column, _joined(items))
                )
                sheet.freeze_panes(1, 0)
                for number, row in enumerate([relation.columns, *rows[start : start + EXCEL_ROWS]]):
                    sheet.write_row(number, 0, row)
    return path
