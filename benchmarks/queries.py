"""The slowest queries of docs/sql.md. Here the folder is a study that has been run."""

import time
from pathlib import Path

from benchmarks.measuring import corpus_folder, show
from tellshow_assets.results import connect
from tellshow_assets_tests.reference_docs import COOKBOOK


def timed_queries(study: Path) -> list[tuple[float, str]]:
    """Slowest first. Each is the first of its connection, so that it finds nothing in DuckDB's memory."""
    found = []
    for query in COOKBOOK:
        with connect(study) as db:
            started = time.perf_counter()
            db.execute(query).fetchall()
            found.append((time.perf_counter() - started, " ".join(query.split())[:80]))
    return sorted(found, reverse=True)


if __name__ == "__main__":
    show(["seconds", "query"], [(f"{seconds:.3f}", query) for seconds, query in timed_queries(corpus_folder())[:5]])
