"""From the tables that people keep, in whichever layout, to one row for each coding."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.sheets import Row, Sheet
from tellshow_assets.sheets.sheet import name_key
from tellshow_assets.sheets.times import ANSWERED_AT, NOTED_AT
from tellshow_assets.sheets.write import as_typed
from tellshow_assets.validation.annotations.newest import is_from_form, times_of
from tellshow_assets.validation.annotations.values import value_key

ADJUDICATED, ATTENTION = "adjudicated", "attention"  # two annotators that are no persons
IDS = ("passage_id", "id", "item", "item_id", "book_id", "doc_id", "document_id", "text_id", "file", "filename")
ANNOTATORS = ("annotator", "rater", "coder", "annotator_id", "rater_id", "coder_id", "annotator_name")
HEADER = (*IDS, *ANNOTATORS, "task_id", "rating", "code", "value", ADJUDICATED)
_NO_CODES = (*IDS, *ANNOTATORS, "book", "title", "author", "year", "text", "passage", "date", "timestamp")
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks")
_TIMES = (ANSWERED_AT, NOTED_AT)
_RATER = re.compile(
    r"(?:(.+?)[\W_]+)?((?:rater|annotator|coder)(?:[\W_]+\w+|\d+|[a-z])|(?:judge|reader)[\W_]?\d+)\)?", re.I
)
_MODEL = re.compile(r"model[\W_]?(?:labell?ed|rated|written)", re.IGNORECASE)


class Coding(NamedTuple):
    item: str
    code: str
    annotator: str
    value: str | None
    file: str
    line: int
    answered_at: str | None  # see newest.py
    is_open: bool  # whether it is empty on purpose: in a form, or beside nothing but a note
    note: str | None
    noted_at: str | None


COLUMNS = list(Coding._fields)


def is_by_model(*names: str) -> bool:
    return bool(_MODEL.search(" ".join(names)))


def annotators_of(name: str, sheet: Sheet) -> list[str]:
    """Each row's annotator. A name that is typed only once holds for the file, and without any the file's does."""
    column = sheet.column(*ANNOTATORS)
    typed = [row.get(column) for row in sheet.rows]
    names = {value_key(each): each for each in typed if each}
    otherwise = next(iter(names.values())) if len(names) == 1 else "" if names else name.rsplit(".", 1)[0]
    return [as_typed(each or otherwise) for each in typed]


def notes_of(sheet: Sheet, known: Collection[str] = ()) -> list[str | None]:
    """Each row's note, from all columns of remarks that are no codes."""
    keys = set(_REMARKS) - set(map(name_key, known))
    columns = [column for column in sheet.columns if name_key(column) in keys]
    return [" ".join(as_typed(cell) for cell in map(row.get, columns) if cell) or None for row in sheet.rows]


def read_codings(name: str, sheet: Sheet, known: Collection[str], code_of_file: str | None) -> Iterator[Coding]:
    """`name` is the file's path under annotations/, and `known` has the codes that the study names."""
    id_column = sheet.column(*IDS, "book", "title") or sheet.columns[0]
    code, value = sheet.column("code"), sheet.column(ADJUDICATED, "value")
    is_long = bool(code and value)
    is_decision = is_long and value == sheet.column(ADJUDICATED)
    is_form = is_long and is_from_form(sheet)
    meanings = {} if is_long else dict(_meanings(name, sheet, id_column, known, code_of_file))
    annotators = [ADJUDICATED] * len(sheet.rows) if is_decision else annotators_of(name, sheet)
    notes = notes_of(sheet, () if is_long else known)
    if not (is_long or meanings or any(notes)):
        raise UnreadableError(f"{sheet.name} has no code. Give it a column of ids, and a column for each code.")

    def cells_of(row: Row, annotator: str) -> list[tuple[str, str, str | None]]:
        """Each code of a row, with its annotator and value. A table of notes alone has no code."""
        if not meanings:
            return [(row.get(code) or "", annotator, row.get(value))]
        return [(of, by or annotator, row.cells[column]) for column, (of, by) in meanings.items()]

    times = zip(times_of(sheet), times_of(sheet, NOTED_AT), strict=True)
    for row, annotator, note, (answered_at, noted_at) in zip(sheet.rows, annotators, notes, times, strict=True):
        cells = cells_of(row, annotator)
        is_empty = not any(cell for *_, cell in cells)
        if is_decision and is_empty and not note:
            continue
        for of, by, cell in cells:
            # Only in a form does an empty cell take back what an earlier file says.
            yield Coding(
                item=as_typed(row.cells[id_column] or ""),
                code=as_typed(of),
                annotator=by,
                value=cell,
                file=f"annotations/{name}",
                line=row.line,
                answered_at=answered_at if cell or is_form else None,
                is_open=is_empty and bool(is_form or note),
                note=note,
                noted_at=noted_at if note or is_form else None,
            )


def _meanings(
    name: str, sheet: Sheet, id_column: str, known: Collection[str], code_of_file: str | None
) -> Iterator[tuple[str, tuple[str, str | None]]]:
    """Each column's code, and its annotator if it is one's own."""
    keys = set(map(name_key, known))
    ignored = set(map(name_key, _NO_CODES + _REMARKS + _TIMES)) - keys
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
