"""kill -9 in every stage, Ctrl-C in every kind of step, and both at every point of publishing."""

import os
import shutil
import signal
import threading
import time
from contextlib import nullcontext
from unittest.mock import Mock, patch

import dagster as dg
import pytest

from tellshow_assets.commands import sql
from tellshow_assets.commands.cli import main
from tellshow_assets.core.folders import RESULTS
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.publishing import PUBLISHED
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.report.files import Files
from tellshow_assets.warehouse import publish, working
from tellshow_assets_tests.faults.runs import in_child, published, refresh
from tellshow_assets_tests.studies import STORIES, make_study, query, run, snapshot

ENDINGS = {signal.SIGKILL: (-signal.SIGKILL, ""), signal.SIGINT: (1, "Stopped. The next run goes on from here.\n")}
# The first stage, one that has a language model open, one with files, and the last.
INTERRUPTED = ["books", "retellings_fake_summarize", "embeddings", "study_settings"]
# Functions of the module, in the order that they are reached, and what has been replaced by then.
PUBLISHING = {
    "_create": (publish, set()),
    "put_page": (Files, set()),
    "_swap": (publish, {"report", "reading_copy"}),
    "_set_aside_if_edited": (publish, {"report", "reading_copy", RESULTS.name}),
}


def stopped_run(folder, point, stop):
    """A stage is stopped between the writing of its rows and their commit."""

    def stopping(*_):
        os.killpg(0, stop)
        time.sleep(60)

    def storing(self, stage, record, rows, store=working.Working.store):
        with patch.object(working, "json", Mock(dumps=stopping)) if stage == point and rows else nullcontext():
            store(self, stage, record, rows)

    def executing(job, execute=dg.JobDefinition.execute_in_process, **options):
        """The assets before it are up to date, and would only take time."""
        return execute(job, **options | {"asset_selection": [dg.AssetKey(PUBLISHED if point in PUBLISHING else point)]})

    working.Working.store, dg.JobDefinition.execute_in_process = storing, executing
    if point in PUBLISHING:
        setattr(PUBLISHING[point][0], point, stopping)
    return run(folder) if stop == signal.SIGINT else refresh(folder)


@pytest.mark.slow
def test_a_chain_of_runs_each_stopped_at_the_next_point(whole_copy, tmp_path):
    folder, before = whole_copy, published(whole_copy)
    shutil.copy(STORIES[4], folder / "books")
    undisturbed = shutil.copytree(folder, tmp_path / "undisturbed")
    refresh(undisturbed, report=False)
    (folder / ".tellshow" / "working.duckdb").unlink()  # so that every stage has work
    stages = study_graph(load_study(folder)).built
    assert set(INTERRUPTED) < set(stages)
    for point in [*stages, *PUBLISHING]:
        for stop in ENDINGS if point in {*INTERRUPTED, *PUBLISHING} else [signal.SIGKILL]:
            ending = ENDINGS[stop]
            status, said = in_child(stopped_run, folder, point, stop)
            assert (status, said.endswith(ending[1]), "Traceback" in said) == (ending[0], True, False), (point, said)
            replaced = {name.split("/")[0] for name, _ in published(folder).items() ^ before.items()}
            assert replaced == (PUBLISHING[point][1] if point in PUBLISHING else set()), point
            assert query(folder, "SELECT count(*) FROM books") == [(5 if RESULTS.name in replaced else 4,)]
    refresh(folder)
    assert snapshot(folder) == snapshot(undisturbed)
    assert query(folder, "SELECT change, file FROM changes") == query(undisturbed, "SELECT change, file FROM changes")
    forms = {(name, content) for name, content in published(undisturbed).items() if name.startswith("forms/")}
    assert forms < published(folder).items()
    assert not [path for path in folder.rglob("*") if "draft" in path.name or "edited" in path.name]


def stopped_in_a_query(folder):
    def endless(self):
        with self.connection() as db:
            db.execute("SET threads = 1")  # DuckDB waits for its other threads' share of a query
            threading.Timer(0.5, os.killpg, (0, signal.SIGINT)).start()
            db.execute("SELECT sum(hash(range)) FROM range(1000000000000)")

    working.Working.start_again = endless
    return run(folder)


def test_ctrl_c_in_a_query(tmp_path):
    status, said = in_child(stopped_in_a_query, make_study(tmp_path))
    assert (status, said) == (1, "tellshow: Stopped. The next run goes on from here.\n")


def stopped_in_the_users_query(folder):
    def showing(*arguments, show=sql._show):
        threading.Timer(0.5, os.killpg, (0, signal.SIGINT)).start()
        show(*arguments)

    sql._show = showing
    return main(["sql", str(folder), " UNION ALL ".join(["SELECT sum(hash(range)) FROM range(1000000000000)"] * 4)])


def test_ctrl_c_ends_a_runaway_query(whole_copy):
    assert in_child(stopped_in_the_users_query, whole_copy) == (-signal.SIGINT, "")
