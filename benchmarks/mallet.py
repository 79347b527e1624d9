"""MALLET, the papers' topic modeller, fetched from conda-forge with its Java."""

import asyncio
import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rattler import VirtualPackage, install, solve

from benchmarks.measuring import measure
from tellshow_assets.core.downloads import make_once


async def _install(target: Path) -> None:
    records = await solve(["conda-forge"], ["mallet ==2.0.8"], virtual_packages=VirtualPackage.detect())
    await install(records, target, show_progress=False)


def fetch() -> Path:
    return make_once("bench-mallet", lambda target: asyncio.run(_install(target)))


def _mallet(*arguments: object) -> str:
    programs = fetch() / "bin"
    path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    return measure([programs / "mallet", *arguments], os.environ | {"PATH": path}).output


def sweep(bags: Iterable[str], jobs: Sequence[tuple[int, int]], iterations: int, threads: int) -> list[float]:
    """The log likelihood per token for each k and seed. As many models run at once as the cores allow."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor((os.cpu_count() or 1) // threads) as pool:
        lines, imported = Path(scratch, "bags.txt"), Path(scratch, "bags.mallet")
        lines.write_text("".join(f"{number}\tx\t{bag}\n" for number, bag in enumerate(bags)), encoding="utf-8")
        _mallet("import-file", "--input", lines, "--output", imported, "--keep-sequence", "--token-regex", r"\S+")

        def train(k: int, seed: int) -> float:
            options = {"input": imported, "num-topics": k, "random-seed": seed, "num-iterations": iterations}
            options |= {"num-threads": threads, "show-topics-interval": 0}
            options |= {f"output-{name}": Path(scratch, f"{name} {k} {seed}") for name in ("topic-keys", "doc-topics")}
            said = _mallet("train-topics", *(part for name, value in options.items() for part in (f"--{name}", value)))
            return float(re.findall(r"LL/token: (\S+)", said)[-1])

        return list(pool.map(lambda job: train(*job), jobs))
