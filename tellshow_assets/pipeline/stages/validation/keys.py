"""The keys to sheets that have been handed out. Sheets come back long after a refit, so every draw is on record."""

import pandas as pd

from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.core.folders import RESULTS
from tellshow_assets.core.record import LONG_AGO
from tellshow_assets.core.schema import Table
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.source import Source
from tellshow_assets.sheets import read_sheet
from tellshow_assets.sheets.write import as_typed, csv_bytes

Row = tuple[str | None, ...]


def earlier_rows(inputs: Inputs, table: Table, archived: Source, columns: list[str]) -> pd.DataFrame:
    """As text, the newest first. A key in results/keys/, or archived in annotations/, counts too."""
    recorded, found = _recorded(inputs, table), []
    for path in (inputs.folder / RESULTS.parent / _file(table), *inputs.files[archived].values()):
        if path.exists():
            sheet = read_sheet(path, expect=columns)
            if sheet.columns != columns:
                raise UnreadableError(f"{path} should have the columns {', '.join(columns)}. Restore or remove it.")
            found += [tuple(cell and as_typed(cell) for cell in row.cells.values()) for row in sheet.rows]
    _record_new(inputs, table, found, at=LONG_AGO)
    return pd.DataFrame([*recorded, *found], columns=columns, dtype=object)


def with_earlier(
    inputs: Inputs, table: Table, today: pd.DataFrame, earlier: pd.DataFrame, key: list[str]
) -> tuple[pd.DataFrame, dict[str, bytes]]:
    """Record today's rows. Gives them as text, then the earlier ones, and the file that shows them all."""
    rows = [tuple(None if pd.isna(cell) else str(cell) for cell in row) for row in today.astype(object).to_numpy()]
    _record_new(inputs, table, rows)
    every = pd.concat([pd.DataFrame(rows, columns=earlier.columns, dtype=object), earlier])
    every = every.drop_duplicates(key, ignore_index=True)
    return every, {_file(table): csv_bytes(every)} if len(every) else {}


def _recorded(inputs: Inputs, table: Table) -> list[Row]:
    return [tuple(row) for rows in reversed(inputs.record.all(_kind(table)).values()) for row in rows]


def _record_new(inputs: Inputs, table: Table, rows: list[Row], at: str | None = None) -> None:
    known = set(_recorded(inputs, table))
    if new := [row for row in dict.fromkeys(rows) if row not in known]:
        inputs.record.put(_kind(table), digest(new), new, at=at)


def _kind(table: Table) -> str:
    return table.name.replace("_", "-")


def _file(table: Table) -> str:
    return f"keys/{table.name}.csv"
