"""Writing results to files for other programs."""

from tellshow_assets.export.spreadsheets import write_csv

__all__ = ["write_csv"]
