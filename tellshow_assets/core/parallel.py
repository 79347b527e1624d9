"""Spreading work over this machine's cores."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import psutil


def spread[T](work: Callable[..., T], jobs: Sequence[tuple[Any, ...]], *, worth_it: bool) -> Iterator[T]:
    """The result of each job, in order. Processes take a second or two to start, so small work stays here."""
    from joblib import Parallel, cpu_count, delayed

    cores = min(cpu_count(only_physical_cores=True), 8)
    needed = len(jobs) if len(jobs) <= cores + 1 else cores  # so that a last job is not left to run alone
    workers = needed if worth_it and jobs else 1
    pool = Parallel(workers, return_as="generator", idle_worker_timeout=5, initializer=_end_with_the_run)
    return pool(delayed(work)(*job) for job in jobs)


def _end_with_the_run() -> None:
    """Ctrl-C ends a worker at once and in silence, and so does its parent's death."""

    def watch(parent: psutil.Process) -> None:
        with suppress(psutil.Error):
            while parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, args=(psutil.Process(os.getppid()),), daemon=True).start()
