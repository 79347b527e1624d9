"""The bookkeeping, on stages that cost nothing."""

from dataclasses import replace

import duckdb
import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import PARTIAL, RESULTS
from tellshow_assets.corpus.tables import BOOK_METADATA
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.publishing import publish, publishing_stages
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.stage import Built, From, Stage
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.results import connect
from tellshow_assets.warehouse import publish as swapping
from tellshow_assets_tests.faults.runs import no_report
from tellshow_assets_tests.studies import query


def stage(name, value="x", *, needs=(), built=None, **fields):
    """Writes one row that holds its value, and notes in `built` that it did."""

    def build(inputs):
        if built is not None:
            built.append(name)
        return Built({BOOK_METADATA: [(name, "field", value)]}, **fields)

    return Stage(name, "group", "", build, [BOOK_METADATA], [From(BOOK_METADATA, needs)], [setting(name, value)])


def setting(name, value):
    return Source(name, value=lambda study: value)


def run_all(folder, *stages, selected=None):
    """Whether each stage is then published as current."""
    folder.mkdir(exist_ok=True)
    graph = Graph([*stages, *publishing_stages(stages)])
    with no_report(), Run(load_study(folder), graph, graph.stages if selected is None else selected) as run:
        run.refresh_all()
        publish(run)
    return {name: status == "current" for name, status in statuses(folder).items()}


def statuses(folder):
    return dict(query(folder, "SELECT asset, status FROM freshness"))


def values(folder, *, newest=False):
    with connect(folder, newest=newest) as db:
        return dict(db.sql("SELECT book_id, value FROM book_metadata").fetchall())


def test_the_same_rows_outdate_nothing(tmp_path):
    built = []
    first, second = stage("a", built=built), stage("b", needs=("a",), built=built)
    run_all(tmp_path, first, second)
    run_all(tmp_path, replace(first, sources=[setting("a", "other")]), second)
    assert built == ["a", "b", "a"]


def test_a_change_outdates_all_that_follows(tmp_path):
    later = stage("b", needs=("a",)), stage("c", needs=("b",))
    run_all(tmp_path, stage("a"), *later)
    run_all(tmp_path, stage("a", "y"), *later, selected=["a"])
    assert statuses(tmp_path) == {"a": "superseded", "b": "out of date", "c": "out of date"}
    assert values(tmp_path, newest=True) == {"a": "y"}
    with pytest.raises(StudyError, match="c needs b"):
        run_all(tmp_path, stage("a", "y"), *later, selected=["c"])


def test_a_first_partial_run_is_published_since_it_takes_nothing_away(tmp_path):
    assert run_all(tmp_path, stage("a"), stage("b"), selected=["a"]) == {"a": True, "b": False}
    assert (values(tmp_path), (tmp_path / PARTIAL).exists()) == ({"a": "x"}, False)


def test_the_last_whole_results_and_files_stay_until_a_whole_run(tmp_path):
    def stages(value):
        first = stage("a", value, files={"forms/a.txt": value.encode()})
        return first, stage("b", value, needs=("a",), files={"forms/b.txt": value.encode()})

    def files():
        results = (tmp_path / RESULTS).parent
        return {path.relative_to(results).as_posix(): path.read_text() for path in results.rglob("*.txt")}

    run_all(tmp_path, *stages("x"))
    for value in "yz":
        run_all(tmp_path, *stages(value), selected=["a"])
        assert (values(tmp_path), values(tmp_path, newest=True)) == ({"a": "x", "b": "x"}, {"a": value})
        assert files() == {"forms/a.txt": "x", "forms/b.txt": "x", "partial/forms/a.txt": value}
    assert query(tmp_path, "SELECT reason, tables FROM freshness WHERE asset = 'b'") == [
        ("Changed: a in study.toml, b in study.toml.", ["book_metadata"])
    ]
    assert run_all(tmp_path, *stages("z")) == {"a": True, "b": True}
    assert (values(tmp_path), files()) == ({"a": "z", "b": "z"}, {"forms/a.txt": "z", "forms/b.txt": "z"})
    assert not (tmp_path / PARTIAL).parent.exists()


def test_partial_results_never_outlast_the_whole_ones_that_follow_them(tmp_path, monkeypatch):
    def stopped_after(draft, target, swap=swapping._swap):
        swap(draft, target)
        raise KeyboardInterrupt

    later = stage("b", needs=("a",))
    run_all(tmp_path, stage("a"), later)
    run_all(tmp_path, stage("a", "y"), later, selected=["a"])
    monkeypatch.setattr(swapping, "_swap", stopped_after)
    with pytest.raises(KeyboardInterrupt):
        run_all(tmp_path, stage("a", "z"), later)
    assert values(tmp_path) == values(tmp_path, newest=True) == {"a": "z", "b": "x"}


def test_a_change_that_is_taken_back_leaves_no_mark(tmp_path):
    later = stage("b", needs=("a",))
    run_all(tmp_path, stage("a"), later)
    run_all(tmp_path, stage("a", "y"), later, selected=["a"])
    assert run_all(tmp_path, stage("a"), later, selected=["a"]) == {"a": True, "b": True}
    assert (values(tmp_path), (tmp_path / PARTIAL).exists()) == ({"a": "x", "b": "x"}, False)


def test_a_stage_that_is_gone_keeps_its_rows_until_a_whole_run(tmp_path):
    run_all(tmp_path, stage("a"), stage("gone"))
    run_all(tmp_path, stage("a"), stage("new"), selected=["a"])
    assert statuses(tmp_path) == {"a": "current", "new": "out of date", "gone": "superseded"}
    assert values(tmp_path) == {"a": "x", "gone": "x"}
    run_all(tmp_path, stage("a"), stage("new"))
    assert values(tmp_path) == {"a": "x", "new": "x"}


def test_a_build_that_is_cut_short_is_done_again(tmp_path):
    built = []
    run_all(tmp_path, stage("a", built=built))
    with pytest.raises(ZeroDivisionError):
        run_all(tmp_path, replace(stage("a", "y"), build=lambda inputs: 1 / 0))
    run_all(tmp_path, stage("a", built=built))
    assert built == ["a", "a"]


def test_what_fails_a_check_stops_its_run_and_is_never_published(tmp_path):
    run_all(tmp_path, stage("a"), stage("b"))
    for selected in (["b"], None):
        with pytest.raises(StudyError, match="b failed a check"):
            run_all(tmp_path, stage("a"), stage("b", None), selected=selected)
    for selected in (["a"], []):
        assert run_all(tmp_path, stage("a"), stage("b", None), selected=selected) == {"a": True, "b": False}
        assert values(tmp_path) == values(tmp_path, newest=True) == {"a": "x", "b": "x"}
    run_all(tmp_path, stage("a", "y"), stage("b", None), selected=["a"])
    assert (values(tmp_path), values(tmp_path, newest=True)) == ({"a": "x", "b": "x"}, {"a": "y"})


def test_an_upgrade_leaves_no_rows_of_a_stage_that_is_gone(tmp_path):
    run_all(tmp_path, stage("a"), stage("gone"))
    with Run(load_study(tmp_path), Graph([stage("a")]), ()) as run, run.state.working.connection() as db:
        assert {name for (name,) in db.sql("SHOW TABLES").fetchall()} == {"format", "stages", "a book_metadata"}
        assert db.sql("SELECT stage FROM stages").fetchall() == [("a",)]


def test_new_code_outdates_its_stage_and_all_that_follows(tmp_path):
    first, second = stage("a"), stage("b", needs=("a",))
    run_all(tmp_path, first, second)
    assert run_all(tmp_path, replace(first, code=[query]), second, selected=[]) == {"a": False, "b": False}


def test_a_clients_stray_log_changes_no_row(tmp_path):
    run_all(tmp_path, stage("a"))
    published = (tmp_path / RESULTS).rename(tmp_path / "copy.duckdb")
    published.chmod(0o644)
    run_all(tmp_path, stage("a"))
    with duckdb.connect(published) as db:
        db.execute("PRAGMA disable_checkpoint_on_shutdown; UPDATE book_metadata SET value = 'tampered'")
    (tmp_path / "copy.duckdb.wal").rename(tmp_path / f"{RESULTS}.wal")
    run_all(tmp_path, stage("a"))
    assert values(tmp_path) == {"a": "x"}
    assert [path.name for path in (tmp_path / RESULTS).parent.iterdir()] == [RESULTS.name]


def test_files_follow_their_stage_and_an_edited_one_is_kept(tmp_path):
    run_all(tmp_path, stage("a", files={"forms/sheet.csv": b"empty", "page.html": b"old"}))
    results = (tmp_path / RESULTS).parent
    (results / "forms" / "sheet.csv").write_bytes(b"filled")
    run_all(tmp_path, stage("a", "y", files={"other.html": b"new"}))
    files = [path for path in results.rglob("*.*") if path.name != RESULTS.name]
    assert sorted(path.read_bytes() for path in files) == [b"filled", b"new"]
