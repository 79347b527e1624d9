"""Rows as Markdown for Dagster's pages, in which books' and models' text stays text."""

import re
import textwrap

import pandas as pd

CELL_WIDTH = 160


def markdown_table(rows: pd.DataFrame) -> str:
    lines = [list(rows.columns), ["---"] * len(rows.columns)]
    lines += [[_cell(value) for value in row] for row in rows.astype(object).to_numpy()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: object) -> str:
    if pd.isna(value) is True:  # of a list, it is a list
        return ""
    if isinstance(value, float):
        value = f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"  # years with gaps among them are floats
    return escaped(textwrap.shorten(str(value), CELL_WIDTH, placeholder="…"))


def escaped(text: str) -> str:
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)  # Markdown lets any ASCII punctuation be escaped
