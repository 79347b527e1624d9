"""One spelling for each code, annotator and value, whichever file it comes from."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from tellshow_assets.sheets.sheet import name_key
from tellshow_assets.sheets.write import as_typed
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.codings import ADJUDICATED, ATTENTION
from tellshow_assets.validation.annotations.values import value_key
from tellshow_assets.validation.annotations.yes_no import listed_as, says_yes


def one_spelling(codings: pd.DataFrame, codebook: Mapping[str, Code]) -> pd.DataFrame:
    """Spell each code, annotator and value as the codebook does, or else as it was first typed."""
    codes = {name_key(name): name for name in codebook}
    annotators = {ADJUDICATED: ADJUDICATED, ATTENTION: ATTENTION}
    rows = codings.assign(
        code=[codes.setdefault(name_key(code) or code, code) for code in codings["code"]],
        annotator=[annotators.setdefault(value_key(name), name) for name in codings["annotator"]],
    )
    spelled: dict[tuple[str, str, str], str] = {}
    for code, own in rows.dropna(subset="value").groupby("code"):
        values = codebook.get(code, Code(code)).values or _values_in_use(own["value"].unique())
        for file, typed in own.groupby("file")["value"]:
            spelled |= {(code, file, cell): value for cell, value in _spellings(typed.unique(), values).items()}
    return rows.assign(value=[spelled.get(key) for key in zip(rows["code"], rows["file"], rows["value"], strict=True)])


def _values_in_use(cells: Iterable[str]) -> list[str]:
    """Each as it was first typed. All ways to say yes are one value, and so for no, unless the code has grades."""
    first: dict[str, str] = {}
    for cell in cells:
        first.setdefault(value_key(cell), as_typed(cell))
    sides: dict[bool | str, str] = {}
    for key, value in first.items():
        says = says_yes(key)
        sides.setdefault(key if says is None else says, value)
    merged = list(sides.values())
    is_no_yes = all(listed_as(value, merged) for value in first.values() if says_yes(value) is not None)
    return merged if is_no_yes else list(first.values())


def _spellings(cells: Collection[str], values: Collection[str]) -> dict[str, str]:
    """For one code in one file. A cell that is none of the values stays, to be reported."""
    by_key, keys = {value_key(value): value for value in values}, set(map(value_key, cells))
    unclear = {"1"} if "2" in keys and "0" not in keys else set()  # who counts 1, 2 may mean no by 1
    spelled = {}
    for cell in cells:
        key = value_key(cell)
        is_yes_or_no = says_yes(cell) is not None and key not in unclear
        spelled[cell] = by_key.get(key) or (is_yes_or_no and listed_as(cell, values)) or as_typed(cell)
    return spelled
