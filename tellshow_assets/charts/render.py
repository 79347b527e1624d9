"""Images of charts. vl-convert holds Vega itself, and is allowed to fetch nothing."""

from tellshow_assets.charts.style import Spec

PRINT_PPI = 300


def to_svg(spec: Spec) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def to_png(svg: str, ppi: int = PRINT_PPI) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(svg, ppi=ppi)
