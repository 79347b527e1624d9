"""How long books take to become passages, and how long a run takes to see that nothing has changed."""

import re
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from shutil import copytree

from charset_normalizer import from_path

from benchmarks.measuring import TELLSHOW, corpus_folder, measure, show
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stages.corpus import corpus_stages
from tellshow_assets.pipeline.study import load_study


def by_plain_script(study: Path) -> None:
    """The least that a notebook does: no front matter, chapters, copies, checks or storage, and no limit kept."""
    for path in (study / "books").rglob("*.txt"):
        text = str(from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best())
        passages: list[list[str]] = [[]]
        for words in map(str.split, re.split(r"\n\s*\n", text)):
            if len(passages[-1]) + len(words) > 250:
                passages.append([])
            passages[-1] += words


def by_stages(study: Path) -> None:
    loaded = load_study(study)
    graph = Graph(corpus_stages(loaded))
    with Run(loaded, graph, graph.stages) as run:
        run.refresh_all()


def touched(study: Path) -> None:
    for path in (study / "books").rglob("*"):
        path.touch()
    by_stages(study)


def seconds(work: Callable[[], object]) -> str:
    started = time.perf_counter()
    work()
    return f"{time.perf_counter() - started:.2f}"


def main() -> None:
    books = corpus_folder() / "books"
    with tempfile.TemporaryDirectory() as scratch:
        first, second = (copytree(books, Path(scratch, name, "books")).parent for name in ("first", "second"))
        command = partial(measure, [*TELLSHOW, "run", second, "--until", "passages"])
        ways = {
            "a plain script: decode, and split at blank lines": partial(by_plain_script, first),
            "tellshow: read, clean, compare, cut, check and store": partial(by_stages, first),
            "the same, unchanged": partial(by_stages, first),
            "the same, with every file's date changed": partial(touched, first),
            "`tellshow run --until passages`, with start-up and publishing": command,
            "the same command, unchanged": command,
            "`tellshow --help`": partial(measure, [*TELLSHOW, "--help"]),
            "loading Dagster's code location": partial(measure, [sys.executable, "-m", "tellshow_assets.definitions"]),
        }
        rows = [(name, seconds(work)) for name, work in ways.items()]
    files = sum(path.is_file() for path in books.rglob("*"))
    show([f"{files} files", "seconds"], rows)


if __name__ == "__main__":
    main()
