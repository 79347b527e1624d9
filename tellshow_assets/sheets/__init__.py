"""The one reader for every table that users bring: CSV, TSV, Excel, JSON Lines and Parquet."""

from tellshow_assets.sheets.read import SUFFIXES, read_sheet
from tellshow_assets.sheets.sheet import Problem, Row, Sheet

__all__ = ["SUFFIXES", "Problem", "Row", "Sheet", "read_sheet"]
