"""Retell and LDA at the paper's size and at $TIMES (10) times it, with a loopback server that answers at once."""

import os
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path

from benchmarks.library import book_files, multiply
from benchmarks.measuring import TELLSHOW, Measured, corpus_folder, measure, show
from benchmarks.queries import timed_queries
from tellshow_assets.defs.home import open_instance
from tellshow_assets.results import connect
from tellshow_assets.topics.settings import Topics
from tellshow_assets_tests.fake_server import FakeServer, completion, user_message

PASSAGES = 23_332
FEW_ITERATIONS = 100  # a sampler's time is linear in its tokens, and would hide whatever is not
REFRESHES = 3
SETTINGS = """
corpus.sample = {passages}
lm.instant = {{ backend = "openai", model = "instant", base_url = "{address}" }}
retell.prompts = ["summarize"]
topics = {{ methods = ["retell", "lda"], k = [50], iterations = {iterations} }}
"""


def reply(request: dict) -> tuple:
    """Every other word of the passage, which is about as long as a model's summary."""
    return completion(" ".join(user_message(request).partition("Excerpt:\n")[2].split()[::2]))


def by_command(study: Path) -> Measured:
    return measure([*TELLSHOW, "run", study])


def by_dagster(study: Path) -> Measured:
    command = [sys.executable, "-m", "dagster", "job", "execute", "-m", "tellshow_assets.definitions", "-j", "refresh"]
    with open_instance(study) as instance:
        home = instance.root_directory
    return measure(command, os.environ | {"TELLSHOW_STUDY": str(study), "DAGSTER_HOME": home})


def row(study: Path, what: str, measured: Measured) -> list[str]:
    with connect(study) as db:
        counts = (db.sql(f"SELECT count(*) FROM {table}").fetchall()[0][0] for table in ("books", "retellings"))
        size = [f"{count:,}" for count in counts]
    files = (study / ".tellshow/cache.sqlite", study / ".tellshow/working.duckdb", study / "results/tellshow.duckdb")
    sizes = [path.stat().st_size for path in files]
    sizes.append(sum(path.stat().st_size for path in (study / "record").rglob("*") if path.is_file()))
    stored = " + ".join(f"{each / 1e6:,.0f}" for each in sizes)
    found = [*size, what, f"{measured.seconds:.1f}", f"{measured.gigabytes:.1f}", stored]
    print(*found, sep=" | ", file=sys.stderr, flush=True)
    return found


def rows(address: str, times: int, iterations: int, first: Callable[[Path], Measured], refreshes: int) -> list:
    with tempfile.TemporaryDirectory() as scratch:
        study = Path(scratch, "study")
        multiply(corpus_folder(), study, times)
        settings = SETTINGS.format(passages=PASSAGES * times, address=address, iterations=iterations)
        (study / "study.toml").write_text(settings)
        found = [row(study, f"{iterations:,} iterations, {WAYS[first]}", first(study))]
        found += [row(study, f"nothing to do, {name}", way(study)) for way, name in WAYS.items()]
        found.append(["", "", "the slowest documented query", f"{timed_queries(study)[0][0]:.2f}", "", ""])
        print(found[-1], file=sys.stderr)
        for number in range(refreshes):
            path = book_files(study)[0]
            path.rename(path.with_stem(f"{path.stem}-{number}"))
            found.append(row(study, "a file renamed, so that the tables are rebuilt", by_command(study)))
    return found


WAYS = {by_command: "by the command", by_dagster: "by Dagster's executor"}


def main() -> None:
    with FakeServer(reply) as server:
        server.requests = deque(maxlen=0)
        found = rows(server.base_url, 1, Topics().iterations, by_dagster, 0)
        found += rows(server.base_url, 1, FEW_ITERATIONS, by_command, REFRESHES)
        found += rows(server.base_url, int(os.environ.get("TIMES", "10")), FEW_ITERATIONS, by_command, 1)
    show(["books", "retellings", "run", "seconds", "peak GB", "MB: cache + working + published + record"], found)


if __name__ == "__main__":
    main()
