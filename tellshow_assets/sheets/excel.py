"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Collection
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.sheets.grid import Line, expected_names, filled_lines, find_header
from tellshow_assets.sheets.limits import check_cells, check_unpacked_size


def excel_lines(path: Path, expect: Collection[str]) -> list[Line]:
    """The visible worksheet with most of the likely column names; of equals, the first."""
    try:
        worksheets = [lines for lines in _visible_worksheets(path) if lines]
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableError(
            f"{path.name} can't be opened as a workbook ({error}). Save it again as .xlsx or CSV, without a password."
        ) from error
    return max(worksheets, key=lambda lines: expected_names(lines[find_header(lines, expect)], expect), default=[])


def _visible_worksheets(path: Path) -> list[list[Line]]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
    with CalamineWorkbook.from_path(path) as workbook:
        names = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        merged = path.suffix.lower() != ".ods"  # the library reads merged cells only from Excel's formats
        return [_lines(path, workbook.get_sheet_by_name(name, load_merged_cells=merged)) for name in names]


def _lines(path: Path, worksheet: CalamineSheet) -> list[Line]:
    check_cells(path.name, worksheet.height, worksheet.width)
    top, left = worksheet.start or (0, 0)
    rows = [
        [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for row in worksheet.to_python(preserve_errors=True)
    ]
    # A cell merged down several rows shows its value in each of them, but stores it only in the first.
    for (first, column), (last, last_column) in worksheet.merged_cell_ranges or []:
        if column == last_column and first >= top and 0 <= column - left < worksheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return filled_lines(enumerate(rows, top + 1))
