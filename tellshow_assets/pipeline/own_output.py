"""Keeping our own output from being read as input, unless someone has made it theirs and put it where it belongs."""

import hashlib
import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tellshow_assets.core.digests import content_digest
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.export import ledger
from tellshow_assets.sheets import SUFFIXES, Sheet, read_sheet
from tellshow_assets.sheets.write import as_typed
from tellshow_assets.warehouse.output_files import ANSWER_SHEET, WORKSHEET, Output, recognise

# For each kind of input, the exported tables that can be read as such.
USABLE = {
    "books": {"passages", "sample_texts"},
    "metadata": {"books"},
    "labels": {"quotes"},
    "themes": {"passage_themes", "unmapped_tags"},
    "topic labels": {"topics", "themes"},
    "codebook": {"codebook"},
    "annotations": {"annotations", "ratings"},
}
_GIVEN = {"passage_id", "text"}  # on a sheet of passages to code
_ANSWERS = {"adjudicated", "rating", "do_not_belong"}  # on the other sheets


def own_output(study: Path, kind: str, files: Mapping[str, Path]) -> list[str]:
    """Those of the files that are not to be read as this kind of input."""
    found = {name: output for name, path in files.items() if (output := recognise(path))}
    has_others = len(found) < len(files)
    return [name for name, output in found.items() if not _counts(study, kind, files[name], output, has_others)]


def may_be_input(name: str) -> bool:
    """Whether an exported file of this name could be edited into one."""
    path = Path(name)
    return path.suffix == ".xlsx" or (path.suffix in SUFFIXES and any(path.stem in own for own in USABLE.values()))


def known_copies(passed_over: Iterable[Path]) -> set[ledger.Entry]:
    return {(content_digest(path), "a copy") for path in passed_over if _is_usable_somewhere(recognise(path))}


def _is_usable_somewhere(output: Output | None) -> bool:
    return output is not None and any(output.table in tables for tables in USABLE.values())


def _counts(study: Path, kind: str, path: Path, output: Output, has_others: bool) -> bool:
    if output.what == WORKSHEET:
        return kind == "themes"
    if output.what == ANSWER_SHEET:
        return _has_own_passages(path) if kind == "books" else _is_filled(path)
    if output.has_more_columns and kind != "books":
        return True
    if output.table not in USABLE[kind]:
        return False
    exported = ledger.in_study(study) | ledger.in_folder(path.parent)
    if content_digest(path) in {fingerprint for fingerprint, _ in exported}:
        return False
    # It is edited, or else from another study or an earlier version. Put there by itself, it is meant.
    is_alone = not _lies_in_an_export(path)
    if is_alone and not has_others:
        return _has_rows(path)
    if kind == "books":  # where a mistake costs most: the books would be left out as copies of it
        return is_alone and _has_own_passages(path)
    was_exported = not output.is_earlier and f"{output.table}{path.suffix}" in {name for _, name in exported}
    return (was_exported or _was_saved_again(path)) and _has_rows(path)


def _lies_in_an_export(path: Path) -> bool:
    return any((output := recognise(other)) and output.table for other in path.parent.iterdir() if other != path)


def _was_saved_again(path: Path) -> bool:
    """By another program, which has left its traces."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        with path.open("rb") as file:
            return not re.fullmatch("\ufeff[\\w,]+\n", file.readline().decode(errors="replace"))
    if suffix == ".xlsx":
        with suppress(KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as workbook:
            return b"<AppVersion>12.0000<" not in workbook.read("docProps/app.xml")  # as XlsxWriter has it
    return suffix not in (".jsonl", ".parquet")


def _has_rows(path: Path) -> bool:
    return bool(_sheet(path).rows)


def _is_filled(path: Path) -> bool:
    sheet = _sheet(path)
    answers = set(sheet.columns) - _GIVEN if set(sheet.columns) >= _GIVEN else _ANSWERS
    # One that can't be read goes to its reader, which says why.
    return not sheet.columns or any(row.cells.get(column) for row in sheet.rows for column in answers)


def _has_own_passages(path: Path) -> bool:
    return _has_changed_text(path, content_digest(path))


@lru_cache  # it may hold a whole library, and a study's files are looked at often
def _has_changed_text(path: Path, fingerprint: str) -> bool:
    """A passage's id has the fingerprint of its text."""
    sheet = _sheet(path)
    rows = [(row.cells.get("passage_id") or "", row.cells.get("text")) for row in sheet.rows]
    return "passage_id" in sheet.columns and any(
        all(hashlib.sha256(each.encode()).hexdigest()[:16] not in own_id for each in (text, as_typed(text)))
        for own_id, text in rows
        if text
    )


def _sheet(path: Path) -> Sheet:
    with suppress(UnreadableError):
        return read_sheet(path)
    return Sheet(path.name, [], [])
