"""The codebook: each code's definition and values, and the groups that are derived from codes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from tellshow_assets.core.errors import StudyError
from tellshow_assets.sheets import Sheet
from tellshow_assets.sheets.sheet import name_key
from tellshow_assets.sheets.write import as_typed
from tellshow_assets.validation.annotations.values import numbered_order, value_key
from tellshow_assets.validation.annotations.yes_no import YES, listed_as

HEADER = ("code", "definition", "values", "scale", "groups")
_PRESENT = (*YES, "x")
Condition = tuple[str, tuple[str, ...]]  # a code, and the keys of the values that meet it


@dataclass(frozen=True)
class Code:
    name: str
    definition: str | None = None
    values: tuple[str, ...] = ()
    scale: str | None = None
    groups: tuple[tuple[str, tuple[Condition, ...]], ...] = ()

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(code for _, conditions in self.groups for code, _ in conditions))

    def group_of(self, values: Mapping[str, str]) -> str | None:
        """The first group with a condition that holds. None if a missing value could change that."""
        for group, conditions in self.groups:
            if not conditions or any(code in values and value_key(values[code]) in met for code, met in conditions):
                return group
            if any(code not in values for code, _ in conditions):
                return None
        return None

    def order(self, found: set[str]) -> list[str] | None:
        """Its values from low to high, if they have an order."""
        if self.scale == "nominal":
            return None
        return list(self.values) if self.scale and self.values else numbered_order(self.values or found)


def read_codebook(sheet: Sheet) -> dict[str, Code]:
    """The codes by name, with each code of groups after its parts."""
    code = sheet.column("code", "name", "column", "variable")
    if not code:
        raise StudyError(f"{sheet.name} has no column `code`. Its header should be {', '.join(HEADER)}.")
    columns = [sheet.column("definition", "description"), sheet.column("values", "allowed values", "allowed")]
    columns += [sheet.column("scale", "level", "type"), sheet.column("groups")]
    codes: dict[str, Code] = {}
    for row in sorted(sheet.rows, key=lambda row: bool(row.get(columns[-1]))):
        try:
            found = _code(row.cells[code], *map(row.get, columns), codes=codes)
        except ValueError as error:
            raise StudyError(f"{sheet.name}, line {row.line}: {error}.") from error
        codes[found.name] = found
    return codes


def _code(name: str | None, *cells: str | None, codes: dict[str, Code]) -> Code:
    definition, listed, scale, rule = cells
    if not name or name_key(name) in map(name_key, codes):
        raise ValueError("the code is empty, or listed twice. Give each code one row")
    if (scale := scale and scale.lower()) not in {None, "nominal", "ordinal"}:
        raise ValueError(f"the scale is {scale!r}. Write nominal or ordinal")
    separator = next((mark for mark in "|;\n," if mark in (listed or "")), "|")
    groups = tuple(_group(part, codes) for part in re.split(r"[;|\n]", rule or "") if part.strip())
    values = [value.strip() for value in as_typed(listed or "").split(separator)] + [group for group, _ in groups]
    spelled = {value_key(value): value for value in values if value}
    if scale == "ordinal" and not spelled:
        raise ValueError("an ordinal code needs its values from low to high, as in low | medium | high")
    return Code(name, definition, tuple(spelled.values()), scale, groups)


def _group(text: str, codes: dict[str, Code]) -> tuple[str, tuple[Condition, ...]]:
    """`discuss: A, B` or `rural: setting = village`. A group without conditions takes the rest."""
    group, _, listed = text.partition(":")
    known = {name_key(name): code for name, code in codes.items()}
    conditions = []
    for condition in filter(str.strip, listed.split(",")):
        name, _, value = map(str.strip, condition.partition("="))
        if not (code := known.get(name_key(name))):
            raise ValueError(f"the group {group.strip()!r} names {name!r}, which is no code. Give that a row")
        met = (value_key(listed_as(value, code.values) or value),) if value else _PRESENT
        if code.values and not set(met) & set(map(value_key, code.values)):
            choices = " or ".join(f"{name} = {each}" for each in code.values)
            raise ValueError(f"no value of {code.name} meets {condition.strip()!r}. Write {choices}")
        conditions.append((code.name, met))
    return group.strip(), tuple(conditions)
