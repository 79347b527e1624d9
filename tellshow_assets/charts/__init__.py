"""The charts of a study's results: Vega-Lite specifications, the queries behind them, and their images."""

from tellshow_assets.charts.catalogue import study_charts
from tellshow_assets.charts.render import to_png, to_svg

__all__ = ["study_charts", "to_png", "to_svg"]
