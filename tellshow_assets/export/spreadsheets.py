"""Writing tables to an Excel workbook, where text must stay text."""

from collections.abc import Mapping
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyRelation

from tellshow_assets.core.progress import log
from tellshow_assets.sheets.write import joined

EXCEL_ROWS = 1_048_575  # under the header
EXCEL_CELL = 32_767  # characters


def write_workbook(tables: Mapping[str, DuckDBPyRelation], path: Path) -> None:
    """A sheet for each table, or several for one that has more rows than Excel takes."""
    import xlsxwriter

    options = {"constant_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, table in tables.items():
            rows = table.iter_rows()
            for part in count(1):
                first = list(islice(rows, 1))
                if part > 1 and not first:
                    break
                sheet = workbook.add_worksheet(name[:31] if part == 1 else f"{name[:27]} {part}")
                _write_header(sheet, table, bold)
                for number, row in enumerate(chain(first, islice(rows, EXCEL_ROWS - 1)), start=1):
                    sheet.write_row(number, 0, map(joined, row))


def _write_header(sheet: Any, table: DuckDBPyRelation, bold: object) -> None:
    sheet.add_write_handler(str, _write_text)
    sheet.freeze_panes(1, 0)
    for column, (name, type) in enumerate(zip(table.columns, table.types, strict=True)):
        sheet.set_column(column, column, max(len(name) + 2, 24 if str(type).startswith(("VARCHAR", "TIME")) else 10))
        sheet.write_string(0, column, name, bold)


def _write_text(sheet: Any, row: int, column: int, text: str, *_: object) -> int:
    if len(text) > EXCEL_CELL:  # XlsxWriter would skip the rest of the row
        log.warning(f"A cell in row {row + 1} of {sheet.name} is too long for Excel, and is cut. Parquet has it all.")
        text = text[: EXCEL_CELL - 1] + "…"
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)
