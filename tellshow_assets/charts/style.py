"""What all charts share. Users' text goes only into data and titles, never into a Vega expression."""

import json
import re
from typing import Any

import pandas as pd

Spec = dict[str, Any]

# Okabe and Ito's palette for colour-blind readers, less its yellow. Series differ in shape or dash too, for print.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
BLUE, GREY = PALETTE[0], "#666666"
WIDTH = 380
_CONFIG = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",  # the first is built into vl-convert
    "background": "white",
    "padding": 12,
    "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": 220, "step": 18},
    "title": {"anchor": "start", "fontSize": 14, "subtitleColor": GREY, "offset": 12},
    "axis": {"labelFontSize": 11, "titleFontWeight": "normal", "gridColor": "#e8e8e8", "labelLimit": 520},
    "axisQuantitative": {"tickCount": 5},
    "header": {"title": None, "labelFontSize": 11, "labelAnchor": "start", "labelFontWeight": "bold"},
    "legend": {"title": None, "orient": "bottom", "direction": "vertical", "labelLimit": 400, "labelFontSize": 11},
    "range": {"category": PALETTE},
    "mark": {"color": BLUE},
    "point": {"filled": True, "size": 60, "opacity": 1},
}
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def printable(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def chart(rows: pd.DataFrame, title: str, note: str, **spec: Any) -> Spec:
    values = json.loads(rows.replace(_NOT_IN_XML, " ").to_json(orient="records"))
    heading = {"text": printable(title), "subtitle": note}
    return {"title": heading, "data": {"values": values}, "config": _CONFIG} | spec


def faceted(rows: pd.DataFrame, title: str, note: str, panel: Spec, columns: int) -> Spec:
    """A panel for each name, in the order of the rows."""
    header = {"labelLimit": panel.get("width", WIDTH)}
    facet = category("name") | {"sort": {"field": "order", "op": "min"}, "header": header}
    ordered, own_axes = rows.assign(order=range(len(rows))), {"axis": {"x": "independent"}}
    return chart(ordered, title, note, facet=facet, spec=panel, columns=columns, resolve=own_axes)


def layer(mark: str | Spec, **encoding: Any) -> Spec:
    return {"mark": mark, "encoding": encoding}


def number(field: str, title: str | None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title} | more


def percent(field: str, title: str | None, **more: Any) -> Spec:
    return number(field, title, axis={"format": ".1~%"}, **more)


def category(field: str) -> Spec:
    """In the order of the rows."""
    return {"field": field, "type": "nominal", "title": None, "sort": None}


def estimates(title: str, *references: Spec, **more: Any) -> list[Spec]:
    """A point for each row's `value`, on a line from `low` to `high`."""
    name = category("name")
    interval = layer(
        {"type": "rule", "strokeWidth": 2, "color": BLUE}, y=name, x=number("low", title), x2={"field": "high"}
    )
    return [layer("point", y=name, x=number("value", title, **more)), interval, *references]
