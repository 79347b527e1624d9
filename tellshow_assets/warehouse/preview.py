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
    if pd.isna(value):
        return ""
    text = f"{value:.3g}" if isinstance(value, float) else textwrap.shorten(str(value), CELL_WIDTH, placeholder="…")
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)  # Markdown lets any ASCII punctuation be escaped
