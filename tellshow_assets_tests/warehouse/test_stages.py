"""The bookkeeping, on stages that cost nothing."""

from dataclasses import replace

import duckdb
import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import RESULTS
from tellshow_assets.corpus.tables import BOOK_METADATA, REJECTED
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.warehouse import working
from tellshow_assets_tests.studies import query


def stage(name, value="x", *, needs=(), built=None, **fields):
    """Writes one row that holds its value, and notes in `built` that it did."""

    def build(run):
        if built is not None:
            built.append(name)
        return Built({BOOK_METADATA: [(name, "field", value)]}, **fields)

    return Stage(name, "group", "", (BOOK_METADATA,), build, lambda: value, needs)


def run_all(folder, *stages, selected=None):
    names = [each.name for each in stages] if selected is None else selected
    with Run(folder / ".tellshow", stages, names) as run:
        for name in names:
            run.refresh(name)
        return run.publish(folder / RESULTS)


def values(folder):
    return dict(query(folder, "SELECT book_id, value FROM book_metadata"))


def test_the_same_rows_outdate_nothing(tmp_path):
    built = []
    first, second = stage("a", built=built), stage("b", needs=("a",), built=built)
    run_all(tmp_path, first, second)
    run_all(tmp_path, replace(first, settings=lambda: "other"), second)
    assert built == ["a", "b", "a"]


def test_a_change_outdates_all_that_follows(tmp_path):
    later = stage("b", needs=("a",)), stage("c", needs=("b",))
    run_all(tmp_path, stage("a"), *later)
    assert run_all(tmp_path, stage("a", "y"), *later, selected=["a"]) == {"a": True, "b": False, "c": False}
    assert values(tmp_path) == {"a": "y"}
    with pytest.raises(StudyError, match="c needs b"):
        run_all(tmp_path, stage("a", "y"), *later, selected=["c"])


def test_a_build_that_is_cut_short_is_done_again(tmp_path):
    built = []
    run_all(tmp_path, stage("a", built=built))
    with pytest.raises(ZeroDivisionError):
        run_all(tmp_path, replace(stage("a", "y"), build=lambda run: 1 / 0))
    run_all(tmp_path, stage("a", built=built))
    assert built == ["a", "a"]


def test_a_failed_check_stops_only_runs_that_would_publish_it(tmp_path):
    run_all(tmp_path, stage("a"), stage("b"))
    for selected in (["b"], []):
        with pytest.raises(StudyError, match="b failed a check"):
            run_all(tmp_path, stage("a"), stage("b", None), selected=selected)
    assert values(tmp_path) == {"a": "x", "b": "x"}
    assert run_all(tmp_path, stage("a"), stage("b", None), selected=["a"]) == {"a": True, "b": False}
    assert values(tmp_path) == {"a": "x"}


def test_an_upgrade_leaves_no_rows_of_a_stage_that_is_gone(tmp_path, monkeypatch):
    run_all(tmp_path, stage("a"), stage("gone"))
    changed = [replace(each, columns=each.columns[:2]) if each is REJECTED else each for each in working.TABLES]
    monkeypatch.setattr(working, "TABLES", changed)
    with Run(tmp_path / ".tellshow", [stage("a")], ()) as run:
        assert not run.is_current("a")
        assert run.working.query("SELECT book_id FROM book_metadata")["book_id"].tolist() == ["a"]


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
