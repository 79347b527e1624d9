"""JSON Lines and Parquet, which name their columns themselves."""

import glob
from pathlib import Path

from tellshow_assets.core.decoding import load_json
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.sheets.grid import build_sheet, cell_text, filled_lines
from tellshow_assets.sheets.limits import check_cells, check_unpacked_size
from tellshow_assets.sheets.sheet import Sheet


def json_lines_sheet(name: str, text: str) -> Sheet:
    """One object a line. The columns are all the keys that occur."""
    lines = enumerate(text.split("\n"), 1)  # splitlines would also cut at U+2028, which JSON allows in text
    records = {number: _record(name, number, line) for number, line in lines if line.strip()}
    keys = list(dict.fromkeys(key for record in records.values() for key in record))
    check_cells(name, len(records), len(keys))
    body = filled_lines((number, map(record.get, keys)) for number, record in records.items())
    return build_sheet(name, [cell_text(key) for key in keys], body)


def _record(name: str, number: int, line: str) -> dict[str, object]:
    remedy = 'Write one complete object on each line, such as {"title": "Emma"}.'
    try:
        record = load_json(line)
    except ValueError as error:
        raise UnreadableError(f"{name}, line {number}: this isn't valid JSON ({error}). {remedy}") from error
    if not isinstance(record, dict):
        raise UnreadableError(f"{name}, line {number}: this isn't a JSON object. {remedy}")
    return record


def parquet_sheet(path: Path) -> Sheet:
    """Rows are numbered from 1."""
    import duckdb  # slow to import, and few tables need it

    source = glob.escape(str(path.absolute()))  # DuckDB takes [ and * in a name for a pattern
    try:
        with duckdb.connect() as database:
            table = database.read_parquet(source, hive_partitioning=False)
            # The file's own sizes count a repeated value once, so the values themselves are measured.
            check_cells(path.name, *table.shape)
            sizes = table.aggregate("sum(strlen(COLUMNS(*)::VARCHAR))").fetchall()[0]
            check_unpacked_size(path, sum(filter(None, sizes)))
            header = [cell_text(column) for column in table.columns]
            return build_sheet(path.name, header, filled_lines(enumerate(table.fetchall(), 1)))
    except (duckdb.Error, RuntimeError, ValueError) as error:  # the last two for text that is not UTF-8
        cause = str(error).partition("\n")[0]
        raise UnreadableError(f"{path.name} can't be read as Parquet ({cause}). Export it again.") from error
