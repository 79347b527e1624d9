"""Pick the reader for a table by its suffix."""

from collections.abc import Collection
from pathlib import Path

from tellshow_assets.core.decoding import decode
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.sheets.delimited import delimited_lines
from tellshow_assets.sheets.excel import excel_lines
from tellshow_assets.sheets.grid import Line, build_sheet, find_header
from tellshow_assets.sheets.limits import check_file_size
from tellshow_assets.sheets.records import json_lines_sheet, parquet_sheet
from tellshow_assets.sheets.sheet import Sheet

DELIMITED = (".csv", ".tsv")
EXCEL = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
PARQUET = (".parquet",)
SUFFIXES = (*DELIMITED, *EXCEL, *JSON_LINES, *PARQUET)


def read_sheet(path: Path, *, expect: Collection[str] = (), encoding: str | None = None) -> Sheet:
    """Read a table, or raise UnreadableError.

    `expect` holds likely column names, which help to find the header under a title. `encoding` is the code
    page of text that isn't Unicode, in place of Windows-1252.
    """
    try:
        check_file_size(path)
        sheet = _read(path, expect, encoding)
    except OSError as error:
        raise UnreadableError(
            f"{path.name} can't be opened ({error.strerror or error}). Check its name and permissions."
        ) from error
    if not sheet.columns:
        raise UnreadableError(f"{path.name} is empty. Give it a header and rows, or remove it.")
    return sheet


def _read(path: Path, expect: Collection[str], encoding: str | None) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in PARQUET:
        return parquet_sheet(path)
    if suffix in JSON_LINES:
        return json_lines_sheet(path.name, _text(path, encoding))
    if suffix in EXCEL:
        return _under_header(path.name, excel_lines(path, expect), expect)
    if suffix in (*DELIMITED, ".txt"):  # Excel gives .txt to the tab-separated files that it saves
        return _under_header(path.name, delimited_lines(path.name, _text(path, encoding), expect), expect)
    raise UnreadableError(f"{path.name} isn't a known kind of table. Save it as one of {', '.join(SUFFIXES)}.")


def _under_header(name: str, lines: list[Line], expect: Collection[str]) -> Sheet:
    if not lines:
        return Sheet(name, [], [])
    header, *body = lines[find_header(lines, expect) :]
    # Tables that were pasted together repeat their header.
    return build_sheet(name, header.cells, [line for line in body if line.cells != header.cells])


def _text(path: Path, encoding: str | None) -> str:
    decoded = decode(path.read_bytes(), encoding)
    if decoded is None:
        raise UnreadableError(
            f"{path.name} isn't text in UTF-8, UTF-16 or {encoding or 'cp1252'}. Save it again as UTF-8."
        )
    text = decoded.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UnreadableError(
            f"{path.name}, line {line}: there is a NUL byte, which text doesn't hold. Save it again as UTF-8."
        )
    return text
