"""Small studies for tests, made of the sample stories."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache

import duckdb

from tellshow_assets.commands.cli import main
from tellshow_assets.core.folders import RESULTS, SAMPLE
from tellshow_assets.core.schema import literal

STORIES = sorted((SAMPLE / "books").glob("*.txt"))
QUICK = '[topics]\nmethods = ["retell", "lda"]\nk = [3]\niterations = 30\n'
ONE_LDA = 'topics = { methods = ["lda"], k = [6], seeds = 1, iterations = 30 }\nvocabulary.names = "keep"'


def make_study(folder, server=None, *, books=3, settings=QUICK, lm=""):
    """`lm` has further lines for the server's section."""
    (folder / "books").mkdir(parents=True, exist_ok=True)
    for story in STORIES[:books]:
        shutil.copy(story, folder / "books")
    section = f'[lm.fake]\nbackend = "openai"\nmodel = "fake"\nbase_url = "{server.base_url}"\n{lm}\n' if server else ""
    (folder / "study.toml").write_text(f"{settings}\n{section}", encoding="utf-8")
    return folder


def run(folder, *options):
    """The command's exit status."""
    return main(["run", str(folder), *options])


@cache
def _duckdb():
    return duckdb.connect()


@contextmanager
def _results(folder):
    """As `connect`, in a tenth of its time, since DuckDB is started only once."""
    with _duckdb().cursor() as db:
        db.execute(f"ATTACH {literal(str(folder / RESULTS))} AS tellshow (READ_ONLY); USE tellshow")
        try:
            yield db
        finally:
            db.execute("USE memory; DETACH tellshow")


def query(folder, sql):
    with _results(folder) as db:
        return db.sql(sql).fetchall()


def snapshot(folder):
    """The rows of every published table but the history, in an order of their own."""
    names = query(folder, "SELECT table_name FROM duckdb_tables() WHERE table_name != 'changes'")
    without = {"freshness": "EXCLUDE (version)"}  # a version may follow the history too
    with _results(folder) as db:
        return {
            name: db.sql(f"SELECT * {without.get(name, '')} FROM {name} ORDER BY ALL").fetchall() for (name,) in names
        }


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@contextmanager
def started(*arguments, **options):
    """The command in a process of its own. Whatever is left of it afterwards is killed."""
    command = [sys.executable, "-m", "tellshow_assets", *map(str, arguments)]
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_until(happened, seconds=240, pause=0.1):
    """The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not happened():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)


def make_whole_study(folder, server):
    """Four stories with the sample's labels and annotations, so that there is a stage of nearly every kind."""
    settings = """
        corpus.passage_words = 150
        topics.methods = ["retell", "lda", "showtell"]
        topics.k = [3]
        topics.seeds = 1
        topics.iterations = 30
        validation.min_class = 2
        validation.resamples = 100
        concept = [{name = "danger", column = "danger", yes = ["yes"]}]"""
    for name in ("labels", "annotations"):
        shutil.copytree(SAMPLE / name, folder / name)
    return make_study(folder, server, books=4, settings=settings)
