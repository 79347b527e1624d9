"""What the benchmarks share: their corpus, timing a process, asking an alternative, and printing a table."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from tabulate import tabulate

from tellshow_assets.core.folders import SAMPLE

PEERS = Path(__file__).with_name("peers")
TELLSHOW = [sys.executable, "-m", "tellshow_assets"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float  # the peak of the process and its children together
    output: str


def corpus_folder() -> Path:
    return Path(sys.argv[1]) if sys.argv[1:] else SAMPLE


def measure(command: Sequence[object], env: Mapping[str, str] = os.environ) -> Measured:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, env=env)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                watched = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_info().rss for each in [watched, *watched.children(recursive=True)]))
                process.wait(0.25)
        seconds = time.perf_counter() - started
        output.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{output.read()[-3000:]}")
        return Measured(seconds, peak / 1e9, output.read())


def contend(command: Sequence[object], job: dict) -> dict:
    """What a script makes of a job, given JOB.json and RESULT.json. In a process of its own, its memory is its own."""
    with tempfile.TemporaryDirectory() as scratch:
        given, result = Path(scratch, "job.json"), Path(scratch, "result.json")
        given.write_text(json.dumps(job))
        measured = measure([*command, given, result])
        return json.loads(result.read_bytes()) | {"gigabytes": measured.gigabytes, "whole": measured.seconds}


def peer(name: str, job: dict, python: str = "PEERS_PYTHON") -> dict:
    if python not in os.environ:
        sys.exit(f"Run this with `make bench`, or set {python} to a Python that has {PEERS / 'requirements.txt'}.")
    return contend([os.environ[python], PEERS / f"with_{name}.py"], job)


def show(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(tabulate(rows, columns, "github", disable_numparse=True), end="\n\n", flush=True)
