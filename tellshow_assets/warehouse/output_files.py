"""Telling a file that tellshow wrote by what is in it, wherever it lies and whatever it is called."""

import glob
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import duckdb
from python_calamine import CalamineWorkbook

from tellshow_assets.core.digests import file_stamps
from tellshow_assets.core.schema import Table
from tellshow_assets.sheets import read
from tellshow_assets.warehouse.tables import PUBLISHED, TABLES, VIEWS

ANSWER_SHEET, WORKSHEET = "sheet to fill in", "worksheet of themes"
_HEAD = 4000  # bytes
# How our files that are no tables begin. Earlier versions' must still match.
_BEGINNINGS = {
    "report": r'(?s)<.*<meta name="generator" content="tellshow',
    "form": r"(?s)<.*img-src data:; style-src 'unsafe-inline'; script-src 'sha256-[^']*'; form-action 'none'",
    "part of a report": r"document\.currentScript\.data = |vega\.js is Vega, Vega-Lite",
    "list of verdicts": r".+, topic to concept: (SUPPORTED|NOT SUPPORTED|NOT YET TESTED)\r?\n",
    "exported table": r"% Needs \\usepackage\{array,booktabs,longtable\}",
    "exported chart": r'<svg [^>]* class="marks"',
}
_PLACES = {
    "part of a report": r"/index_files/[a-z]+-[0-9a-f]{16}(\.draft)?/[^/]+\.(js|css)$",
    "exported chart": r"/charts/[^/]+\.png$",
    "database of results": r"/tellshow[^/]*\.duckdb(\.wal)?$",
}
# The columns that each sheet has, among others.
_SHEETS = (
    (ANSWER_SHEET, {"passage_id", "text", "annotator", "notes"}),
    (ANSWER_SHEET, {"item", "code", "votes", "decided", "adjudicated"}),
    (ANSWER_SHEET, {"task_id", "words", "question", "rating"}),
    (WORKSHEET, {"tag", "theme", "passages"}),
)
_KEYS = {
    ("concept", "passage_id", "stratum", "probability", "stratum_size"),
    ("rating_study", "task_id", "subject", "shown", "role", "model_id", "fit", "topic"),
}
_DISTINCTIVE = 4  # columns, with which a table is still ours when someone has added more
Header = tuple[str, ...]


@dataclass(frozen=True)
class Output:
    what: str  # for a message
    table: str | None = None  # the published table or view, if it is an export of one
    has_more_columns: bool = False
    is_earlier: bool = False  # whether the table has other columns today


def recognise(path: Path) -> Output | None:
    with suppress(OSError):  # whoever reads the file says what is wrong with it
        return _recognise(path, *file_stamps([path])) if path.is_file() else None
    return None


@lru_cache(10_000)
def _recognise(path: Path, stamp: object) -> Output | None:
    for what, place in _PLACES.items():
        if re.search(place, path.as_posix()):
            return Output(what)
    with path.open("rb") as file:
        head = file.read(_HEAD).decode("utf-8-sig", "replace")
    if path.suffix.lower() in read.SUFFIXES:
        return _table(path, head)
    return next((Output(what) for what, beginning in _BEGINNINGS.items() if re.match(beginning, head)), None)


def _table(path: Path, head: str) -> Output | None:
    suffix = path.suffix.lower()
    if suffix in read.DELIMITED:
        return _by_header(tuple(name.strip('"\r') for name in re.split("[,;\t]", head.partition("\n")[0])))
    if not head and path.stem in PUBLISHED:  # JSON Lines has no header
        return Output(f"export of the table {path.stem}", path.stem)
    try:
        if suffix in read.EXCEL:
            return _workbook(path)
        return _by_header(_parquet_header(path) if suffix in read.PARQUET else _json_header(path))
    except Exception:  # each library has errors of its own for a damaged file
        return None


def _workbook(path: Path) -> Output | None:
    with CalamineWorkbook.from_path(path) as workbook:
        first, *others = workbook.sheet_names
        if others:
            if any(name.split()[0] not in PUBLISHED for name in workbook.sheet_names):
                return None
            [header] = workbook.get_sheet_by_name(first, load_merged_cells=False).to_python(nrows=1)
            return Output("exported workbook") if _by_header(tuple(map(str, header))) else None
    return _by_header(tuple(read.read_sheet(path).columns))


def _parquet_header(path: Path) -> Header:
    with duckdb.connect() as db:
        return tuple(db.read_parquet(glob.escape(str(path.absolute())), hive_partitioning=False).columns)


def _json_header(path: Path) -> Header:
    with path.open("rb") as file:
        return tuple(json.loads(file.readline(10**7)))


def _by_header(header: Header) -> Output | None:
    if header in _KEYS:
        return Output("key to sheets")
    # Few of people's own tables begin like one of ours, and today's headers take a moment to work out.
    if header[0] in _first_columns():
        headers = _earlier_headers() | _headers()
        for length in (len(header), *range(len(header) - 1, _DISTINCTIVE - 1, -1)):
            if table := headers.get(header[:length]):
                is_earlier = header[:length] not in _headers()
                return Output(f"export of the table {table}", table, length < len(header), is_earlier)
    return next((Output(what) for what, columns in _SHEETS if columns <= set(header)), None)


@cache
def _first_columns() -> set[str]:
    return {name for table in TABLES for name in table.names} | {name for view in VIEWS for name in view.comments}


@cache
def _headers() -> dict[Header, str]:
    with duckdb.connect() as db:
        for name, each in PUBLISHED.items():
            if isinstance(each, Table):
                db.execute(f"CREATE TABLE {name} ({each.column_definitions})")
            else:
                db.execute(f"CREATE VIEW {name} AS {each.query}")
        return {tuple(db.table(name).columns): name for name in PUBLISHED}


@cache
def _earlier_headers() -> dict[Header, str]:
    """Those that released versions wrote. Add a table's line there before you change its columns."""
    lines = Path(__file__).with_name("earlier_headers.txt").read_text(encoding="utf-8").splitlines()
    return {tuple(columns.split(",")): table for table, columns in (line.split(": ") for line in lines)}
