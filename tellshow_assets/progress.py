"""Progress of long work: a bar in a terminal, and lines for Dagster's log."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 15

log = logging.getLogger("tellshow")
log.setLevel(logging.INFO)


def track(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Yield the items, and say how many are done and how long the rest will take."""
    started = reported = time.monotonic()
    bar = tqdm(items, label, total, disable=None, leave=False, delay=1, smoothing=0, unit="")
    for done, item in enumerate(bar, start=1):
        yield item
        now = time.monotonic()
        if now - reported >= SECONDS_BETWEEN_LINES:
            reported = now
            left = duration((now - started) / done * (total - done))
            log.info(f"{label}: {done:,} of {total:,}, about {left} left", extra={"progress": True})


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} hours"
