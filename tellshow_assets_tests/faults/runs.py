"""Cheap runs, runs in a process that may be harmed, and what must hold afterwards."""

import multiprocessing
import os
import re
import sys
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

from tellshow_assets.core.digests import file_digest
from tellshow_assets.defs import assets
from tellshow_assets.pipeline import publishing
from tellshow_assets.pipeline import run as stages
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.report import write

# Each child is forked from a process that has imported these, which saves it seconds.
_PROCESSES = multiprocessing.get_context("forkserver")
_OURS = [__name__, "tellshow_assets.commands.run", "tellshow_assets.defs.build", "tellshow_assets_tests.studies"]
_PROCESSES.set_forkserver_preload([*_OURS, "great_expectations", "openai", "pytest", "sklearn.cluster", "spacy"])


@contextmanager
def quickly(*, checks=False):
    """Without Great Expectations and the charts, which take most of a small run's time."""
    with (
        nullcontext() if checks else patch.object(stages, "find_faults", lambda *_: []),
        patch.object(assets, "key_chart", lambda *_: ""),
        patch.object(write, "_chart_library", lambda: [("vega.js", "")]),
    ):
        yield


def refresh(folder, *, report=True, checks=False):
    """What `tellshow run` does, without Dagster."""
    study = load_study(folder)
    graph = study_graph(study)
    with (
        quickly(checks=checks),
        nullcontext() if report else no_report(),
        stages.Run(study, graph, graph.stages) as run,
    ):
        run.refresh_all()
        publishing.publish(run)


def no_report():
    return patch.object(publishing, "_refresh_report", lambda *_: None)


def in_child(function, *arguments):
    """The exit status, and all that it wrote. It leads a process group, as a command in a terminal does."""
    with tempfile.TemporaryDirectory() as folder:
        said = Path(folder, "said")
        child = _PROCESSES.Process(target=_child, args=(said, function, arguments))
        child.start()
        child.join(300)  # only to end a test that would hang
        child.kill()
        return child.exitcode, said.read_text("utf-8")


def _child(said, function, arguments):
    os.setsid()
    with said.open("w") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    with quickly():
        sys.exit(function(*arguments))


def published(folder):
    """A fingerprint of each file that a reader uses: the report's page, all that it loads, and all beside it."""
    results = folder / "results"
    loaded = re.findall(r"index_files/[a-z]+-[0-9a-f]+", " ".join(map(_text, _report_files(results / "report"))))
    assert loaded
    assert all(any((results / "report" / name).iterdir()) for name in loaded)
    files = [path for path in results.rglob("[!.]*") if path.is_file() and "index_files" not in path.parts]
    files += [path for name in loaded for path in (results / "report" / name).iterdir()]
    return {path.relative_to(results).as_posix(): file_digest(path) for path in files}


def _report_files(report):
    [data] = set(re.findall(r"index_files/data-[0-9a-f]+", _text(report / "index.html")))
    return [report / "index.html", report / data / "study.js"]


def _text(path):
    return path.read_text("utf-8")
