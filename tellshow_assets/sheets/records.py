"""JSON Lines and Parquet, which name their columns themselves."""

import glob
import json
from pathlib import Path

from tellshow_assets.errors import UnreadableError
from tellshow_assets.sheets.grid import build_sheet, cell_text, filled_lines
from tellshow_assets.sheets.limits import check_unpacked_size
from tellshow_assets.sheets.sheet import Sheet


def json_lines_sheet(name: str, text: str) -> Sheet:
    """One object a line. The columns are all the keys that occur."""
    lines = enumerate(text.split("\n"), 1)  # splitlines would also cut at U+2028, which JSON allows in text
    records = {number: _record(name, number, line) for number, line in lines if line.strip()}
    keys = list(dict.fromkeys(key for record in records.values() for key in record))
    body = filled_lines((number, map(record.get, keys)) for number, record in records.items())
    return build_sheet(name, [cell_text(key) for key in keys], body)


def _record(name: str, number: int, line: str) -> dict[str, object]:
    remedy = 'Write one complete object on each line, such as {"title": "Emma"}.'
    try:
        record = json.loads(line, strict=False)
        json.dumps(record, ensure_ascii=False).encode()  # half of an escaped emoji could never be stored
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"{name}, line {number}: this isn't valid JSON ({error}). {remedy}") from error
    if not isinstance(record, dict):
        raise UnreadableError(f"{name}, line {number}: this isn't a JSON object. {remedy}")
    return record


def parquet_sheet(path: Path) -> Sheet:
    """Rows are numbered from 1."""
    import duckdb  # slow to import, and few tables need it

    source = [glob.escape(str(path.absolute()))]  # DuckDB takes [ and * in a name for a pattern
    try:
        with duckdb.connect() as database:
            sizes = database.execute("SELECT total_uncompressed_size FROM parquet_metadata(?)", source)
            check_unpacked_size(path, sum(size for (size,) in sizes.fetchall()))
            table = database.execute("FROM read_parquet(?, hive_partitioning = false)", source)
            header = [cell_text(column[0]) for column in table.description]
            return build_sheet(path.name, header, filled_lines(enumerate(table.fetchall(), 1)))
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise UnreadableError(f"{path.name} can't be read as Parquet ({cause}). Export it again.") from error
