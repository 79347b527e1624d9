"""Through the command: nothing is computed twice, left stale, dropped in silence or blocked by a reader."""

import shutil
from unittest.mock import patch

import dagster as dg
import duckdb
import pandas as pd
import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core.digests import file_stamps
from tellshow_assets.core.folders import PARTIAL, RESULTS
from tellshow_assets.defs import build
from tellshow_assets.defs.build import JOB, build_defs
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.results import connect
from tellshow_assets_tests.corpus.gutenberg.loopback import LoopbackMirror
from tellshow_assets_tests.fake_server import completion
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import STORIES, edit, make_study, query, run, snapshot

NO_MODEL = '[topics]\nmethods = ["lda"]\n'
pytestmark = pytest.mark.usefixtures("quick")


def materialize(folder, *assets):
    """As the UI does it: a step that fails doesn't stop the others."""
    job = build_defs(load_study(folder)).resolve_job_def(JOB)
    return job.execute_in_process(asset_selection=[dg.AssetKey(name) for name in assets], raise_on_error=False)


def passage_ids(folder):
    return {passage_id for (passage_id,) in query(folder, "SELECT passage_id FROM passages")}


def newest(folder, sql):
    with connect(folder, newest=True) as db:
        return db.sql(sql).fetchall()


def current(folder):
    return {asset for (asset,) in newest(folder, "SELECT asset FROM freshness WHERE status = 'current'")}


def without_freshness(folder):
    return {name: rows for name, rows in snapshot(folder).items() if name != "freshness"}


def unnumbered(folder):
    """All tables without topics' numbers, and each topic by its words: a refit keeps the numbers that it had."""
    numbered = query(folder, "SELECT table_name FROM duckdb_columns() WHERE column_name = 'topic'")
    tables = {name: rows for name, rows in snapshot(folder).items() if (name,) not in numbered}
    for name, owner in {"passage_topics": "passage_id, rank", "book_topics": "book_id"}.items():
        rows = f"SELECT model_id, words, {owner}, weight FROM {name} JOIN topics USING (model_id, topic) ORDER BY ALL"
        tables[name] = query(folder, rows)
    return {
        name: [tuple(round(cell, 5) if isinstance(cell, float) else cell for cell in row) for row in rows]
        for name, rows in tables.items()
    }


def history(folder):
    return query(folder, "SELECT change, file FROM changes ORDER BY refreshed_at, change, file")


def test_a_second_run_or_a_new_k_asks_nothing(study_copy, study_server):
    before = snapshot(study_copy)
    assert run(study_copy) == 0
    for book in (study_copy / "books").iterdir():
        book.touch()
    with patch.object(build, "materialize", side_effect=AssertionError("With nothing to do, Dagster is not started.")):
        assert run(study_copy) == 0
    assert snapshot(study_copy) == before
    edit(study_copy / "study.toml", "k = [3]", "k = [4]")
    refresh(study_copy, report=False)
    assert query(study_copy, "SELECT DISTINCT k FROM topic_models") == [(4,)]
    assert study_server.requests == []


@pytest.mark.slow
def test_only_new_text_is_retold_and_nothing_old_is_left(study_copy, study_server, tmp_path, capsys):
    renamed, edited, removed = (study_copy / "books" / story.name for story in STORIES[:3])
    old_ids, old_history = passage_ids(study_copy), history(study_copy)
    renamed.rename(renamed.with_name("zz renamed.txt"))
    edited.write_text(edited.read_text(encoding="utf-8") + "\nNobody spoke of it afterwards.\n", encoding="utf-8")
    removed.unlink()
    shutil.copy(STORIES[3], study_copy / "books")
    (study_copy / "books" / "empty.txt").touch()
    with connect(study_copy) as reader:
        assert run(study_copy) == 0
        assert {passage_id for (passage_id,) in reader.sql("SELECT passage_id FROM passages").fetchall()} == old_ids
    assert "empty.txt: The file is empty" in capsys.readouterr().out
    assert len(study_server.requests) == len(passage_ids(study_copy) - old_ids)
    assert len(study_server.requests) == 1 + len(
        query(study_copy, f"FROM passages WHERE book_id = '{STORIES[3].stem}'")
    )
    assert history(study_copy) == [
        *old_history,
        ("added", STORIES[3].name),
        ("added", "zz renamed.txt"),
        ("changed", edited.name),
        ("removed", renamed.name),
        ("removed", removed.name),
    ]
    afresh = shutil.copytree(study_copy, tmp_path / "afresh", ignore=shutil.ignore_patterns(".tellshow", "results"))
    refresh(afresh, report=False)
    assert unnumbered(study_copy) == unnumbered(afresh)


def test_what_fails_a_check_is_never_published(study_copy, study_server, capsys):
    before = without_freshness(study_copy)
    study_server.reply = lambda request: completion("I'm sorry, but I can't help with that request.")
    edit(study_copy / "study.toml", 'model = "fake"', 'model = "prim"')
    assert run(study_copy) == 1
    assert "failed a check" in capsys.readouterr().err
    assert not materialize(study_copy, "published").success
    assert not materialize(study_copy, "retellings_fake_summarize", "published").success
    assert without_freshness(study_copy) == before
    assert not (study_copy / PARTIAL).exists()
    [(status, reason)] = query(study_copy, "SELECT status, reason FROM freshness WHERE asset LIKE 'retellings%'")
    assert (status, reason) == ("out of date", "It failed a check.")


def test_partial_runs_publish_what_is_current_beside_the_last_whole_results(study_copy, study_server, capsys):
    def counted(tables):
        capsys.readouterr()
        assert main(["sql", str(study_copy), f"SELECT count(DISTINCT book_id) FROM {tables}", "--format", "csv"]) == 0
        said = capsys.readouterr()
        return int(said.out.split()[-1]), "out of date" in said.err

    def exported(*tables):
        folder = study_copy.parent / "-".join(tables)
        assert main(["export", str(study_copy), "--to", str(folder), *(f"--table={name}" for name in tables)]) == 0
        return len(pd.read_csv(folder / "books.csv")), "out of date" in capsys.readouterr().out

    before, forms = without_freshness(study_copy), file_stamps(sorted(study_copy.glob("results/forms/*")))
    shutil.copy(STORIES[3], study_copy / "books")
    assert materialize(study_copy, "books").success
    assert current(study_copy) == {"books"}
    assert newest(study_copy, "SELECT count(*) FROM books") == [(4,)]
    assert not materialize(study_copy, "sampled_passages").success
    assert run(study_copy, "--until", "passages") == 0
    assert "The last whole results stay" in capsys.readouterr().out
    assert current(study_copy) == {"books", "changes", "passages", "sampled_passages"}
    assert newest(study_copy, "FROM retellings") == newest(study_copy, "FROM themes") == study_server.requests == []

    assert without_freshness(study_copy) == before
    assert forms and file_stamps(sorted(study_copy.glob("results/forms/*"))) == forms
    statuses = dict(query(study_copy, "SELECT asset, status FROM freshness"))
    assert {asset for asset, status in statuses.items() if status == "superseded"} == current(study_copy)
    assert set(statuses.values()) == {"superseded", "out of date"}
    assert counted("passages JOIN books USING (book_id)") == exported("books", "passages") == (4, False)
    assert counted("passages JOIN retellings USING (passage_id)") == exported("books", "themes") == (3, True)


def test_a_bare_folder_is_a_study(tmp_path):
    shutil.copy(STORIES[0], tmp_path / "results.txt")
    (tmp_path / "metadata.csv").write_text("file,year\nresults,1901\n")
    for _ in range(2):  # the second finds results/ among the books
        assert run(tmp_path, "--until", "passages") == 0
    assert query(tmp_path, "SELECT book_id, year FROM books") == [("results", 1901)]
    assert query(tmp_path, "FROM rejected") == []


def test_a_missing_folder_or_mirror_never_empties_the_results(tmp_path, capsys):
    with LoopbackMirror() as mirror:
        mirror.add(7, STORIES[5].read_text(encoding="utf-8"))
        make_study(tmp_path, books=1, settings=f'{NO_MODEL}[corpus]\ngutenberg = 7\nmirror = "{mirror.url}"')
        assert run(tmp_path, "--until", "passages") == 0
        before = passage_ids(tmp_path)
        mirror.fault = 503
        assert run(tmp_path, "--until", "passages", "--recheck") == 0
        assert "cached copy of pg7.txt is used" in capsys.readouterr().err
        (tmp_path / "books").rename(tmp_path / "elsewhere")
        assert run(tmp_path, "--until", "passages") == 1
        assert "has gone missing" in capsys.readouterr().err
        assert not materialize(tmp_path, "published").success
    assert passage_ids(tmp_path) == before
    assert query(tmp_path, "SELECT count(*) FROM books") == [(2,)]


@pytest.mark.parametrize(("books", "message"), [(0, "no book that can be read"), (1, "too small to model")])
def test_too_little_input_stops_before_the_model(tmp_path, study_server, capsys, books, message):
    assert run(make_study(tmp_path, study_server, books=books, settings="[corpus]\npassage_words = 1000")) == 1
    assert message in capsys.readouterr().err
    assert study_server.requests == []


def test_everything_published_has_a_comment(finished_study):
    with duckdb.connect(finished_study / RESULTS, read_only=True) as db:
        for kind in ("tables", "views", "columns"):
            comments = db.sql(f"SELECT comment FROM duckdb_{kind}() WHERE NOT internal").fetchall()
            assert comments
            assert all(comment for (comment,) in comments)
        assert db.sql("SELECT tags['storage_version'] FROM duckdb_databases() WHERE NOT internal").fetchall() == [
            ("v1.0.0+",)
        ]
