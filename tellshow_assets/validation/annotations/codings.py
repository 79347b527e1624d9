"""From the tables that people keep, in whichever layout, to one row for each coding."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

import pandas as pd

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.sheets import Sheet
from tellshow_assets.sheets.sheet import name_key
from tellshow_assets.sheets.write import as_typed
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.values import value_key

ADJUDICATED, ATTENTION = "adjudicated", "attention"  # two annotators that are no persons
IDS = ("passage_id", "id", "item", "item_id", "book_id", "doc_id", "document_id", "text_id", "file", "filename")
ANNOTATORS = ("annotator", "rater", "coder", "annotator_id", "rater_id", "coder_id", "annotator_name")
HEADER = (*IDS, *ANNOTATORS, "task_id", "rating", "code", "value", ADJUDICATED)
COLUMNS = ["item", "code", "annotator", "value", "file", "line"]
_NO_CODES = (*IDS, *ANNOTATORS, "book", "title", "author", "year", "text", "passage", "date", "timestamp")
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks")
_RATER = re.compile(
    r"(?:(.+?)[\W_]+)?((?:rater|annotator|coder)(?:[\W_]+\w+|\d+|[a-z])|(?:judge|reader)[\W_]?\d+)\)?", re.I
)
_MODEL = re.compile(r"model[\W_]?(?:labell?ed|rated|written)", re.IGNORECASE)


def is_by_model(*names: str) -> bool:
    return bool(_MODEL.search(" ".join(names)))


def annotators_of(name: str, sheet: Sheet) -> list[str]:
    """Each row's annotator. A name that is typed only once holds for the file, and without any the file's does."""
    column = sheet.column(*ANNOTATORS)
    typed = [row.get(column) for row in sheet.rows]
    names = {value_key(each): each for each in typed if each}
    otherwise = next(iter(names.values())) if len(names) == 1 else "" if names else name.rsplit(".", 1)[0]
    return [as_typed(each or otherwise) for each in typed]


def read_codings(name: str, sheet: Sheet, known: Collection[str], code_of_file: str | None) -> list[tuple]:
    """`name` is the file's path under annotations/, and `known` has the codes that the study names."""
    id_column = sheet.column(*IDS, "book", "title") or sheet.columns[0]
    code, value = sheet.column("code"), sheet.column(ADJUDICATED, "value")
    rows = list(zip(sheet.rows, annotators_of(name, sheet), strict=True))
    if code and value and value == sheet.column(ADJUDICATED):
        found = [(row, row.cells[code], ADJUDICATED, value) for row, _ in rows if row.cells[value]]
    elif code and value:
        found = [(row, row.cells[code], annotator, value) for row, annotator in rows]
    else:
        meanings = dict(_meanings(name, sheet, id_column, known, code_of_file))
        if not meanings:
            raise UnreadableError(f"{sheet.name} has no code. Give it a column of ids, and a column for each code.")
        found = [(row, of, by or annotator, at) for row, annotator in rows for at, (of, by) in meanings.items()]
    return [
        (as_typed(row.cells[id_column] or ""), as_typed(of or ""), by, row.cells[at], f"annotations/{name}", row.line)
        for row, of, by, at in found
    ]


def _meanings(
    name: str, sheet: Sheet, id_column: str, known: Collection[str], code_of_file: str | None
) -> Iterator[tuple[str, tuple[str, str | None]]]:
    """Each column's code, and its annotator if it is one's own."""
    keys = set(map(name_key, known))
    ignored = set(map(name_key, _NO_CODES + _REMARKS)) - keys
    columns = [column for column in sheet.columns if column != id_column and name_key(column) not in ignored]
    stem = PurePosixPath(name).stem
    is_one_code = not sheet.column(*ANNOTATORS) and name_key(stem) in keys and keys.isdisjoint(map(name_key, columns))
    if code_of_file or (is_one_code and len(columns) > 1):
        yield from ((column, (code_of_file or stem, column)) for column in columns)
        return
    split = {column: parts for column in columns if name_key(column) not in keys if (parts := _split(column, known))}
    raters = Counter(code for code, _ in split.values())
    for column in columns:
        if column in split and raters[split[column][0]] > 1:
            yield column, (split[column][0] or stem, split[column][1])
        else:
            yield column, (column, None)


def _split(column: str, known: Collection[str]) -> tuple[str, str] | None:
    """The code and annotator of `rater1`, `love_coder_2`, or with a known code `love (Anna)`."""
    if match := _RATER.fullmatch(column):
        return match[1] or "", match[2]
    for code in sorted(known, key=len, reverse=True):
        if match := re.fullmatch(rf"{re.escape(code)}[\W_]+(.+?)\)?", column, re.IGNORECASE):
            return code, match[1]
    return None


def one_spelling(codings: pd.DataFrame, codebook: Mapping[str, Code]) -> pd.DataFrame:
    """Spell each code, annotator and value as the codebook does, or else as it was first typed."""
    codes = {name_key(name): name for name in codebook}
    annotators = {ADJUDICATED: ADJUDICATED, ATTENTION: ATTENTION}
    values = {(name, value_key(value)): value for name, code in codebook.items() for value in code.values}
    named = [codes.setdefault(name_key(code) or code, code) for code in codings["code"]]
    return codings.assign(
        code=named,
        annotator=[annotators.setdefault(value_key(name), name) for name in codings["annotator"]],
        value=[
            None if pd.isna(value) else values.setdefault((code, value_key(value)), as_typed(value))
            for code, value in zip(named, codings["value"], strict=True)
        ],
    )
