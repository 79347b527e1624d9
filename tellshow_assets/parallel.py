"""Spreading work over this machine's cores."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def spread(work: Callable[..., T], jobs: Sequence[tuple[Any, ...]], *, worth_it: bool) -> Iterator[T]:
    """The result of each job, in order. Processes take a second or two to start, so small work stays here."""
    from joblib import Parallel, cpu_count, delayed

    workers = max(min(len(jobs), cpu_count(only_physical_cores=True), 8), 1) if worth_it else 1
    return Parallel(workers, return_as="generator", idle_worker_timeout=5)(delayed(work)(*job) for job in jobs)
