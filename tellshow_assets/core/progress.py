"""Progress of long work: a bar in a terminal, and lines for Dagster's log."""

import logging
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm

SECONDS_BETWEEN_LINES = 15

log = logging.getLogger("tellshow")
log.setLevel(logging.INFO)


def track[T](items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Yield the items, and say how many are done and how long the rest will take."""
    with ExitStack() as stack:
        for done, item in enumerate(items, start=1):
            yield item
            now = time.monotonic()
            if done == 1:  # the wait for the first is mostly a model's start, which says nothing of the rate
                started = reported = now
                bar = stack.enter_context(
                    tqdm(desc=label, total=total, initial=1, leave=False, disable=None, delay=1, smoothing=0, unit="")
                )
                continue
            bar.update()
            if now - reported >= SECONDS_BETWEEN_LINES:
                reported, left = now, duration((now - started) / (done - 1) * (total - done))
                log.info(f"{label}: {done:,} of {total:,}, about {left} left", extra={"progress": True})


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} hours"


def plain(text: str) -> str:
    """Without the control characters by which a book's or model's text could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


class _Console(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if not (hasattr(record, "progress") and sys.stderr.isatty()):  # a terminal has the bar instead
            tqdm.write(plain(record.getMessage()), file=sys.stderr)


@contextmanager
def showing_progress() -> Iterator[None]:
    handler = _Console()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
