import json
import shutil

import pytest

from tellshow_assets.core.folders import SAMPLE
from tellshow_assets.labels.search.locate import Search
from tellshow_assets.pipeline.catalogue import study_graph, until
from tellshow_assets.pipeline.publishing import publish
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stages.labels import label_stages
from tellshow_assets.pipeline.study import load_study
from tellshow_assets_tests.faults.runs import no_report
from tellshow_assets_tests.labels.site import LoopbackSite, goodreads
from tellshow_assets_tests.studies import make_study, query

QUOTE = "It turns out you can say anything to a man you aren't trying to marry."


def refresh(folder, *, recheck=False):
    study = load_study(folder)
    graph = study_graph(study)
    with no_report(), Run(study, graph, until(graph, "labels"), recheck=recheck) as run:
        run.refresh_all()
        publish(run)


def test_a_study_without_labels_has_no_label_stages(tmp_path):
    (make_study(tmp_path) / "labels").mkdir()
    (tmp_path / "labels" / "README.md").write_text("Put quotes here.")
    assert label_stages(load_study(tmp_path)) == []


def test_the_sample_study(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE / "labels", make_study(tmp_path, books=16, settings="") / "labels")
    refresh(tmp_path)
    assert query(tmp_path, "SELECT status, sum(quotes) FROM match_rates GROUP BY 1 ORDER BY 1") == [
        ("matched", 87),
        ("not found", 1),
    ]
    assert query(tmp_path, "SELECT count(DISTINCT theme), count(DISTINCT source) FROM theme_counts") == [(8, 2)]
    assert query(
        tmp_path, "SELECT bool_and(contains(text, span)) FROM quote_matches JOIN passages USING (passage_id)"
    ) == [(True,)]
    assert query(tmp_path, "SELECT passages FROM unmapped_tags WHERE tag = 'survival'") == [(4,)]

    monkeypatch.setattr(Search, "in_book", lambda *_: pytest.fail("No book or quote has changed."))
    (tmp_path / "labels" / "quotes.csv").rename(tmp_path / "labels" / "renamed.csv")
    (tmp_path / "themes.csv").write_text("tag,theme\nsurvival,nature\nwilderness,nature\n")
    refresh(tmp_path)
    overview = dict(query(tmp_path, "FROM label_overview"))
    assert (overview["passages with a theme"], overview["books with a labelled passage"]) == (4, 2)


def test_fetched_and_released_labels_outlast_an_outage(tmp_path):
    released = {
        "passage_start": "My mother wrote the profile",
        "passage_end": "reporting for a shift.",
        "passage_len": 75,
    }
    with LoopbackSite() as site:
        make_study(tmp_path, books=1, settings=f'[labels]\naddresses = "{site.url}/quotes"')
        (tmp_path / "labels").mkdir()
        (tmp_path / "labels" / "gold.json").write_text(
            json.dumps(
                {"1": released | {"tags": {"litcharts": ["Matchmaking"]}, "themes": {"litcharts": ["family"]}}, "2": {}}
            )
        )
        site.pages["/quotes"] = goodreads((QUOTE, "love"), title="A Suitable Tuesday")
        refresh(tmp_path)
        site.pages["/quotes"] = 503
        refresh(tmp_path, recheck=True)
    themes = query(tmp_path, "SELECT source, tag, theme FROM passage_themes ORDER BY 1")
    assert themes == [("goodreads", "love", "love"), ("litcharts", "matchmaking", "family")]
    assert query(tmp_path, "SELECT kind, reason[:21] FROM rejected ORDER BY 1") == [
        ("file", "The site answered 503"),
        ("row", "Passage 2 needs passa"),
    ]


def test_labels_that_give_no_quote_stop_nothing(tmp_path):
    (make_study(tmp_path, books=1) / "labels").mkdir()
    (tmp_path / "labels" / "page.html").write_text("<p>Nothing</p>")
    refresh(tmp_path)
    assert query(tmp_path, "SELECT file FROM rejected") == [("labels/page.html",)]
