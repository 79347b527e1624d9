"""Every table and view, declared once, in the module for its part of the graph."""

from tellshow_assets.warehouse.schema import Table, View
from tellshow_assets.warehouse.tables import (
    corpus,
    forms,
    labels,
    report,
    retellings,
    scores,
    topicgpt,
    topics,
    trends,
    validation,
)

_DECLARED = [
    value
    for module in (corpus, labels, retellings, topics, topicgpt, scores, trends, validation, forms, report)
    for value in vars(module).values()
]
TABLES = tuple({value.name: value for value in _DECLARED if isinstance(value, Table)}.values())
VIEWS = tuple({value.name: value for value in _DECLARED if isinstance(value, View)}.values())
