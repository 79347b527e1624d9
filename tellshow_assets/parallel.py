"""Spreading work over this machine's cores."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def spread(work: Callable[..., T], jobs: Sequence[tuple[Any, ...]], *, worth_it: bool) -> Iterator[T]:
    """The result of each job, in order. Processes take a second or two to start, so small work stays here."""
    from joblib import Parallel, cpu_count, delayed

    cores = min(cpu_count(only_physical_cores=True), 8) if worth_it else 1
    workers = len(jobs) if cores < len(jobs) < 2 * cores else min(cores, len(jobs) or 1)  # no core waits for a last job
    return Parallel(workers, return_as="generator", idle_worker_timeout=5)(delayed(work)(*job) for job in jobs)
