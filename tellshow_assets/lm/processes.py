"""Workers that are processes on this machine, each with its own cards."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

from tellshow_assets.lm.pool import Host

_host = Host()


class ProcessWorker:
    lost: type[Exception] = BrokenProcessPool

    def __init__(self, environment: dict[str, str]) -> None:
        spawn = multiprocessing.get_context("spawn")  # CUDA can't be forked
        self._executor = ProcessPoolExecutor(1, spawn, _begin, (environment,))
        self._group = self._executor.submit(os.getpid).result()

    def call(self, method: str, *arguments: object) -> Future[Any]:
        try:
            return self._executor.submit(_call, method, *arguments)
        except BrokenProcessPool as error:  # it died while idle
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed

    def stop(self) -> None:
        _kill(self._group)
        self._executor.shutdown(cancel_futures=True)


def _begin(environment: dict[str, str]) -> None:
    os.setsid()  # a group of its own, by which vLLM's processes can be found even once this one has died
    os.environ.update(environment)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    """A killed run gives up its lock on the cards, so its workers must give up the cards."""
    if parent := multiprocessing.parent_process():
        parent.join()
        _kill(os.getpid())


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a group that has ended
        os.killpg(group, signal.SIGKILL)


def _call(method: str, *arguments: object) -> Any:
    return getattr(_host, method)(*arguments)
