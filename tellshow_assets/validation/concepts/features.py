"""Scores that were made elsewhere: a table with a row for each id, or MALLET's doc-topics file."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import numpy as np
import pandas as pd

from tellshow_assets.core.errors import StudyError
from tellshow_assets.sheets import Problem, Row, Sheet, read_sheet
from tellshow_assets.sheets.write import as_typed
from tellshow_assets.validation.annotations.codings import IDS
from tellshow_assets.validation.annotations.items import Items
from tellshow_assets.validation.annotations.values import number

_MALLET = re.compile(rb"#doc name topic proportion|0\t[^\t\n]+(?:\t\d[\d.,eE-]*){2,}\s*$", re.MULTILINE)
_GROUPED = re.compile(r"[+−-]?[1-9]\d{0,2}([\s.,'’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")  # may have thousands
_DECIMAL = re.compile(r"\d([.,])\d+(?:e[+-]?\d+|\s*%)?$", re.IGNORECASE)


def read_features(path: Path, items: Items) -> tuple[pd.DataFrame, list[Problem]]:
    """The scores by item, and what was left out."""
    if not path.is_file():
        raise StudyError(f"{path} is missing. Put it there, or change `features` in study.toml.")
    with path.open("rb") as file:
        is_mallet = _MALLET.match(file.readline(10**6))
    sheet = _mallet_sheet(path) if is_mallet else read_sheet(path, expect=IDS)
    id_column = sheet.column(*IDS, "book", "title") or sheet.columns[0]
    problems: list[Problem] = []
    names = [name for name in sheet.columns if name != id_column]
    marks = _decimal_marks(sheet, names)
    columns = {name: found for name in names if (found := _numbers(sheet, name, marks, problems))}
    if not columns:
        raise StudyError(f"{path} has no column of numbers. Give it a column of ids, and one for each feature.")
    ids = items.find_all(as_typed(row.cells[id_column] or "") for row in sheet.rows)
    scores = pd.DataFrame(columns, index=ids)
    is_new = ~scores.reset_index(names="\0").duplicated().to_numpy()
    unclear = scores.index.isin([*scores.index[is_new][scores.index[is_new].duplicated()], ""])
    reason = "Its id is empty, or another row gives it other scores, so it is left out. Give each id one row."
    problems += [Problem(sheet.name, sheet.rows[at].line, reason) for at in np.flatnonzero(unclear)]
    return scores[is_new & ~unclear], problems


def _decimal_marks(sheet: Sheet, columns: list[str]) -> set[str]:
    """Whether 1,200 is a fraction or over a thousand, only the table's other numbers can tell."""
    marks, doubtful = set(), None
    for line, cell in ((row.line, row.cells[column] or "") for row in sheet.rows for column in columns):
        if _GROUPED.fullmatch(cell) and re.fullmatch(r"[^.,]+[.,]\d{3}", cell):
            doubtful = doubtful or f"{sheet.name}, line {line}: {cell} may have decimals or thousands."
        elif (found := _DECIMAL.search(cell)) and cell.count(found[1]) == 1 and not cell[0].isalpha():
            marks.add(found[1])
    if doubtful and not marks:
        raise StudyError(f"{doubtful} Write thousands without a mark, or decimals with a fourth digit.")
    return marks


def _number(cell: str | None, marks: set[str]) -> float:
    grouped = _GROUPED.fullmatch(cell or "")
    return number(grouped[0].replace(grouped[1], "") if grouped and grouped[1] not in marks else cell)


def _numbers(sheet: Sheet, column: str, marks: set[str], problems: list[Problem]) -> list[float] | None:
    values = [_number(row.cells[column], marks) for row in sheet.rows]
    filled = [(row, value) for row, value in zip(sheet.rows, values, strict=True) if row.cells[column]]
    bad = [row for row, value in filled if np.isnan(value)]
    if 2 * len(bad) >= len(filled):
        problems.append(Problem(sheet.name, None, f"The column {column} holds too few numbers, so it is no feature."))
        return None
    reason = "{!r} in the column {} is no number, so it counts as missing. Write it like 0.25, or leave it empty."
    problems += [Problem(sheet.name, row.line, reason.format(row.cells[column], column)) for row in bad]
    return values


def _mallet_sheet(path: Path) -> Sheet:
    """MALLET writes no header. Before 2.0.8 it wrote pairs of a topic and its share, after a comment."""
    lines = path.read_bytes().decode(errors="replace").splitlines()
    in_pairs = lines[0].startswith("#")
    found = {}
    for line, text in enumerate(lines, start=1):
        if len(cells := text.strip().split("\t" if "\t" in text else None)) > 2 and not text.startswith("#"):
            _, name, *shares = cells
            pairs = zip(shares[::2], shares[1::2], strict=False) if in_pairs else enumerate(shares)
            item = PurePosixPath(unquote(name)).stem if name.startswith("file:") else name
            found[line] = {"id": item} | {f"MALLET topic {topic}": share for topic, share in pairs}
    empty = {"id": None} | {column: "0" if in_pairs else None for cells in found.values() for column in cells}
    return Sheet(path.name, list(empty), [Row(line, empty | cells) for line, cells in found.items()])
