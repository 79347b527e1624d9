"""`tellshow sql`: query the published results."""

import json
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress

import duckdb

from tellshow_assets.commands.terminal import table
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import plain
from tellshow_assets.results import connect_for
from tellshow_assets.sheets.write import write_csv
from tellshow_assets.warehouse.tables import PUBLISHED


def sql(study: str | None, query: str | None, format: str) -> None:
    if study and not query and " " in study and not os.path.isdir(study):  # noqa: PTH112  # never raises
        study, query = None, study
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or DuckDB would wait for its threads to end a runaway query
    if query or not sys.stdin.isatty():
        query = query or sys.stdin.read().strip() or "SHOW TABLES"
        db, note = connect_for(study, _tables_in(query))
        _show(db, query, format)
        if note:
            print(note, file=sys.stderr)
        return
    db, note = connect_for(study, [])
    with db:
        _show(db, "SHOW TABLES", "table")
        if note:
            print(note)
        for typed in _typed_queries():
            try:
                _show(db, typed, format)
            except StudyError as error:
                print(plain(str(error)))


def _tables_in(query: str) -> set[str]:
    """Any word may be a table's name. One too many only leads to the last whole results."""
    return set(re.findall(r"\w+", query.lower())).intersection(PUBLISHED)


def _typed_queries() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  # gives input() a history
    print("End a query with a semicolon. Type quit to leave.")
    lines: list[str] = []
    with suppress(EOFError):
        while (line := input("... " if lines else "sql> ")).strip("; ").lower() not in {"quit", "exit"}:
            lines.append(line)
            if line.rstrip().endswith(";"):
                yield "\n".join(lines)
                lines = []


def _show(db: duckdb.DuckDBPyConnection, query: str, format: str) -> None:
    try:
        rows = db.execute(query).fetchall()
    except duckdb.Error as error:
        raise StudyError(str(error)) from error
    columns = [name for name, *_ in db.description or []]
    if format == "csv":
        write_csv(sys.stdout, columns, rows)
    elif format == "json":
        print(json.dumps([dict(zip(columns, row, strict=True)) for row in rows], default=str, ensure_ascii=False))
    else:
        print(table(columns, rows))
