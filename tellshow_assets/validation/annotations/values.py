"""When two cells of an annotation table say the same."""

import math
import re
from collections.abc import Iterable

from rapidfuzz.distance import DamerauLevenshtein

from tellshow_assets.core.spelling import fold
from tellshow_assets.sheets.write import as_typed

_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?", re.IGNORECASE)
_LEADING_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def value_key(value: str) -> str:
    """`Yes.` is `yes`, and `1.0` is `1`."""
    key = re.sub(r"(?<=\w)\.$", "", fold(as_typed(value)))
    return re.sub(r"^([+-]?\d+)[.,]0{1,2}$", r"\1", key)


def mistyped(cell: str, values: Iterable[str]) -> str | None:
    """The one value of which this is a slip of the hand. A looser match might be its opposite, as `atypical` is."""
    key = value_key(cell)
    alike = (value for value in values if value_key(value)[:1] == key[:1] and key[:1].isalpha())
    near = [value for value in alike if DamerauLevenshtein.distance(key, value_key(value)) <= 1]
    return near[0] if len(near) == 1 else None


def number(cell: str | None) -> float:
    """A number with a decimal point or comma, or a percentage. NaN for anything else."""
    text = value_key(cell or "").replace("−", "-")
    digits = text.removesuffix("%").strip()
    value = float(digits.replace(",", ".")) if _NUMBER.fullmatch(digits) else math.nan
    return value / (100 if text.endswith("%") else 1) if math.isfinite(value) else math.nan


def numbered_order(values: Iterable[str]) -> list[str] | None:
    """The values from low to high, if each begins with a number, as `2` and `2nd grade` do."""
    starts = {value: _LEADING_NUMBER.match(value) for value in sorted(set(values))}
    numbers = {value: number(start[0]) for value, start in starts.items() if start}
    return sorted(numbers, key=numbers.__getitem__) if len(numbers) == len(starts) else None
