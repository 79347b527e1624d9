"""Conditions on books, such as `gender=female` and `year=1840..1900`."""

import operator
import re
from dataclasses import dataclass
from typing import Self

import pandas as pd

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.spelling import fold

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = r"-?\d+(?:\.\d+)?"
VALUES_NAMED = 12


def some_of(values: list[str]) -> str:
    return ", ".join(values[:VALUES_NAMED]) + (", …" if len(values) > VALUES_NAMED else "")


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = re.fullmatch(r"\s*([^=<>!\s][^=<>]*?)\s*(!=|<=|>=|==?|<|>)\s*([^=<>\s].*?)\s*", text)
        if not parts or (parts[2] in _ORDER and not re.fullmatch(_NUMBER, parts[3])):
            raise ValueError(
                f"{text!r} is not a condition. Write one like gender=female, genre!=poetry, genre=gothic|sensation, "
                "year>=1840 or year=1840..1900"
            )
        return cls(parts[1], parts[2], parts[3])

    def holds(self, cells: pd.Series) -> pd.Series:
        """For each cell that can tell. An empty one can't, nor can text where a number is asked for."""
        known = cells.dropna().astype(str)
        # A comma before three digits may mark decimals or thousands, so that cell is not read as a number.
        numbers = pd.to_numeric(known.str.replace(r",(?!\d{3}$)", ".", regex=True), errors="coerce").dropna()
        if self.sign in _ORDER:
            return _ORDER[self.sign](numbers, float(self.value))
        met = pd.concat([self._equals(known, numbers, each) for each in self.value.split("|")], axis=1).eq(True)
        return met.any(axis=1) != (self.sign == "!=")

    def _equals(self, known: pd.Series, numbers: pd.Series, value: str) -> pd.Series:
        if (same := known.map(fold) == fold(value)).any():
            return same
        if span := re.fullmatch(rf"\s*({_NUMBER})\s*(?:\.\.|-|–)\s*({_NUMBER})\s*", value):
            return numbers.between(float(span[1]), float(span[2]))
        # A misspelt value would otherwise change the answer without a sign.
        raise StudyError(f"No book has {self.column}={value}. Its values are: {some_of(sorted(set(known)))}.")
