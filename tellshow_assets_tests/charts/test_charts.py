"""Charts of planted tables, and those that Dagster shows."""

import base64
import re

import duckdb
import pandas as pd
import pytest
from lxml import etree

from tellshow_assets.charts import study_charts, to_png, to_svg
from tellshow_assets.charts.catalogue import CHARTS
from tellshow_assets.pipeline import charts
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.warehouse.tables import TABLES, VIEWS
from tellshow_assets_tests.studies import query

MARKUP = "<script>\x01'\"&]) + 1"
MODEL, INTERVAL = {"model_id": "m", "topic": 1}, {"value": 0.5, "low": 0.4, "high": 0.6}
PLANTED = {
    "topic_models": [{"model_id": "m", "method": "lda", "lm": MARKUP, "k": 2, "seed": 1, "priority": 0}],
    "topics": [MODEL | {"label": MARKUP, "share": 0.3}],
    "scores": [{"model_id": "m", "source": "all", "metric": each} | INTERVAL for each in ("precision", "npmi")],
    "k_sweep": [{"method": MARKUP, "k": k, "npmi": 1 / k} for k in (5, 10)],
    "topic_trust": [MODEL | {"stability": 0.9, "book_share": 0.2, "sound": True}],
    "group_shares": [MODEL | {"field": "decade", "value": each, "weight": 0.1} for each in ("1840", "1850")],
    "question_answers": [
        {"question": "q", "measure": "share", "cell": f"decade=1840, by={MARKUP}", "decade": 1840} | INTERVAL,
        {"question": "Q?", "measure": "share", "cell": MARKUP} | INTERVAL,
    ],
    "agreement": [{"code": MARKUP, "statistic": "krippendorff_alpha"} | INTERVAL],
    "concept_tests": [{"concept": MARKUP, "feature": "list", "accuracy": 0.7, "chance": 0.5, "supported": True}],
    "threshold_curves": [
        {"concept": MARKUP, "model_id": "m", "topics": "1", "threshold": 0.5, "precision": 1.0, "recall": 0.5}
    ],
}


@pytest.fixture
def db():
    with duckdb.connect() as db:
        for table in TABLES:
            db.execute(f"CREATE TABLE {table.name} ({table.column_definitions})")
        for view in VIEWS:
            db.execute(f"CREATE VIEW {view.name} AS {view.query}")
        yield db


def words(svg):
    return " ".join(etree.fromstring(svg).itertext())


def test_a_study_without_rows_has_no_chart(db):
    assert study_charts(db) == {}


def test_every_chart_is_drawn_and_markup_stays_text(db):
    for name, rows in PLANTED.items():
        db.append(name, pd.DataFrame(rows), by_name=True)
    drawn = study_charts(db)
    assert len(drawn) == len(CHARTS) + 1 and all(re.fullmatch(r"\w+", name) for name in drawn)
    for name, spec in drawn.items():
        svg = to_svg(spec)
        assert "<script" not in svg and "NaN" not in svg, name
        assert "<script> '\"&]) + 1" in words(svg), name
        assert to_png(svg, ppi=20).startswith(b"\x89PNG")


def test_an_asset_shows_its_own_model_and_draws_it_only_once(study_copy, monkeypatch):
    study = load_study(study_copy)
    graph = study_graph(study)
    monkeypatch.setattr(charts, "to_svg", None)
    with Run(study, graph, []) as run:
        shown = {name: charts.key_chart(run, name) for name in graph.built}
    assert shown["scores"] and shown["topic_trust"] and not shown["books"]
    svg = base64.b64decode(re.fullmatch(r"!\[chart\]\(data:image/svg\+xml;base64,(.+)\)", shown["topics_lda"])[1])
    labels = query(study_copy, "SELECT label FROM topics WHERE model_id = 'lda_k3_s1'")
    assert labels and all(label in words(svg) for (label,) in labels)
