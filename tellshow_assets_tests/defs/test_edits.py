"""Random edits and selections. For a wider search, set TELLSHOW_EXAMPLES."""

import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import StudyError
from tellshow_assets_tests.defs.dagster_view import RESULTS, View, failures, out_of_date, rebuilt
from tellshow_assets_tests.defs.edits import EDITS
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import query, snapshot

ORPHANS = """SELECT passage_id FROM passage_topics ANTI JOIN passages USING (passage_id)
    UNION ALL SELECT book_id FROM book_topics ANTI JOIN books USING (book_id)
    UNION ALL SELECT model_id FROM scores ANTI JOIN topic_models USING (model_id)"""


def some_assets(view, chance):
    """All, any few, or one with all that it needs."""
    kind = chance.random()
    if kind < 0.25:
        return view.assets
    if kind < 0.55:
        return chance.sample(view.assets, chance.randint(1, 4))
    graph, outdated = view.state.graph, view.state.reasons()
    needed = graph.with_ancestors([chance.choice(graph.built)])
    return [name for name in needed if name in outdated] or needed[-1:]


def run_and_compare(view, names):
    before = set(view.unsynced())
    assert before == set(view.state.reasons())
    result = view.run(names)
    assert all(error.cls_name == "Failure" for error in failures(result)), failures(result)
    asked = before.intersection(names)
    assert rebuilt(result) == asked if result.success else rebuilt(result) < asked | RESULTS
    after = set(view.unsynced()) - RESULTS
    assert after == before - rebuilt(result) - RESULTS == out_of_date(view.folder)
    assert query(view.folder, "FROM themes") and not query(view.folder, ORPHANS)


def from_scratch(folder, target):
    """The user's files and the record. Tags and embeddings come along only to save time."""
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns(".tellshow", "results"))
    path = folder / ".tellshow" / "cache.sqlite"
    with closing(sqlite3.connect(path)) as db, closing(Cache(path)) as old:
        entries = db.execute("SELECT kind, key FROM entries").fetchall()
        with closing(Cache(target / ".tellshow" / "cache.sqlite")) as new:
            for kind, key in entries:
                if kind in {"tags", "embedding"}:
                    new.put(kind, key, old.get(kind, key))
    return target


@pytest.mark.parametrize("seed", range(int(os.environ.get("TELLSHOW_EXAMPLES", 25))))
def test_dagster_freshness_and_runs_agree_and_end_as_from_scratch(whole_copy, tmp_path, seed):
    chance, view = random.Random(seed), View(whole_copy)
    for _ in range(chance.choice([1, 1, 1, 2])):
        settings = (whole_copy / "study.toml").read_bytes()
        for change in chance.choices(EDITS, k=chance.randint(1, 2)):
            change(whole_copy, chance)
        run_and_compare(view.reload(), some_assets(view, chance))
        if chance.random() < 0.3:  # second thoughts
            (whole_copy / "study.toml").write_bytes(settings)
    afresh = from_scratch(whole_copy, tmp_path / "afresh")
    try:
        refresh(afresh, report=False)
    except StudyError:
        with pytest.raises(StudyError):
            refresh(whole_copy, report=False)
        return
    refresh(whole_copy, report=False)
    assert not view.reload().unsynced()
    edited, expected = snapshot(whole_copy), snapshot(afresh)
    for tables in (edited, expected):
        tables["freshness"] = [row[:-1] for row in tables["freshness"]]  # the history of changes has dates
    assert {name: rows for name, rows in edited.items() if rows != expected[name]} == {}
